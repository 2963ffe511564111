find_package(Threads REQUIRED)
add_library(plain_pass MODULE plain_pass.c)
target_link_libraries(plain_pass PRIVATE Threads::Threads)

add_library(channel_flow MODULE channel_flow.c)
target_link_libraries(channel_flow PRIVATE nock::static Threads::Threads)
target_link_options(channel_flow PRIVATE LINKER:--exclude-libs,ALL,-z,nodelete)

add_executable(bench_small_calls small_calls.c)
target_include_directories(bench_small_calls PRIVATE ../tests)
target_compile_definitions(bench_small_calls PRIVATE
  $<$<BOOL:${NOCK_WITH_REGEX}>:NOCK_WITH_REGEX> $<$<BOOL:${NOCK_WITH_UNICODE}>:NOCK_WITH_UNICODE>)
target_link_libraries(bench_small_calls PRIVATE nock::shared m)

if(NOCK_BUILD_SQLITE)
  add_library(bare_sqlite MODULE bare_sqlite.c)
  target_link_libraries(bare_sqlite PRIVATE PkgConfig::sqlite)
endif()

# bench_builders times nock's builders beside Arrow C++'s, whose headers and library come with
# the pyarrow of Python_EXECUTABLE.
enable_language(CXX)
find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
    "import pyarrow; print(pyarrow.get_include(), pyarrow.get_library_dirs()[0], sep=';', end='')"
  OUTPUT_VARIABLE pyarrow_folders
  COMMAND_ERROR_IS_FATAL ANY)
list(GET pyarrow_folders 0 arrow_headers)
list(GET pyarrow_folders 1 arrow_folder)
file(GLOB arrow_library ${arrow_folder}/libarrow.so.* ${arrow_folder}/libarrow.*.dylib)

# The project's options name some warnings that only C has.
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "-prototypes$|implicit-function-declaration")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

add_executable(bench_builders builders.cc)
target_compile_features(bench_builders PRIVATE cxx_std_20)
target_include_directories(bench_builders SYSTEM PRIVATE ${arrow_headers})
# Both are shared libraries, so each pays alike for a call that is not inline.
target_link_libraries(bench_builders PRIVATE nock::shared ${arrow_library})
