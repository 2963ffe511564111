# libnock, as nock::shared and nock::static. Every .c file of a listed folder is part of it.
find_package(Threads REQUIRED)

add_library(nock_objects OBJECT builtins.c)
target_include_directories(nock_objects PRIVATE . ../include)
set(dependencies Threads::Threads ${CMAKE_DL_LIBS} m)
set(packages "")

function(nock_add_sources out_variable)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(nock_objects PRIVATE ${sources})
  set(${out_variable} ${sources} PARENT_SCOPE)
endfunction()

# Uses the system's `package` if `switch` is on, and tells the sources so under the same name.
macro(nock_use_package switch package)
  if(${switch})
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(${package} REQUIRED IMPORTED_TARGET GLOBAL ${package})
    list(APPEND dependencies PkgConfig::${package})
    list(APPEND packages ${package})
    target_compile_definitions(nock_objects PRIVATE ${switch})
  endif()
endmacro()

nock_use_package(NOCK_WITH_ZSTD libzstd)
nock_use_package(NOCK_WITH_LZ4 liblz4)
nock_use_package(NOCK_WITH_SNAPPY snappy)
nock_use_package(NOCK_WITH_ZLIB zlib)
nock_use_package(NOCK_WITH_BROTLI libbrotlienc)
nock_use_package(NOCK_WITH_BROTLI libbrotlidec)
nock_use_package(NOCK_WITH_XXHASH libxxhash)
nock_use_package(NOCK_WITH_EXTENSIONS jansson)
nock_use_package(NOCK_WITH_UNICODE libutf8proc)
nock_use_package(NOCK_WITH_REGEX libpcre2-8)

nock_add_sources(portable
  simd/*.c simd/scalar/*.c base/*.c core/*.c core/*/*.c bridge/*.c io/*.c ipc/*.c)

# Adds the sources if `switch` is on. Only the list of built-ins is told of it.
function(nock_add_part switch)
  if(${switch})
    nock_add_sources(sources ${ARGN})
    set_property(SOURCE builtins.c APPEND PROPERTY COMPILE_DEFINITIONS ${switch})
  endif()
endfunction()

nock_add_part(NOCK_WITH_ZSTD io/zstd/*.c)
nock_add_part(NOCK_WITH_COMPUTE compute/*.c compute/kernels/*/*.c)
nock_add_part(NOCK_WITH_EXPR expr/*.c)
nock_add_part(NOCK_WITH_CSV text/*.c csv/*.c)
nock_add_part(NOCK_WITH_JSON text/*.c json/*.c)
nock_add_part(NOCK_WITH_QUERY query/*.c)
nock_add_part(NOCK_WITH_PARQUET parquet/*.c parquet/*/*.c)
nock_add_part(NOCK_WITH_FLOW flow/*.c flow/*/*.c)
if(NOT NOCK_WITH_PARQUET)
  set_source_files_properties(flow/connector/source.c flow/connector/sink.c
    PROPERTIES HEADER_FILE_ONLY ON)
endif()

if(NOCK_WITH_EXTENSIONS)
  nock_add_sources(extension extension/*.c)
endif()

# Instruction-set flags go on these files alone; the rest of the library runs on any x86-64 or
# ARMv8-A.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt -mlzcnt)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi
      -mavx512vbmi2 -mavx512vpopcntdq)
  foreach(level avx2 avx512)
    nock_add_sources(sources simd/${level}/*.c)
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${${level}_flags}")
  endforeach()
  set_property(SOURCE simd/avx2/crc32.c APPEND PROPERTY COMPILE_OPTIONS -mpclmul -mprfchw)
  set_property(SOURCE simd/avx2/crc32_wide.c simd/avx512/crc32.c
    APPEND PROPERTY COMPILE_OPTIONS -mvpclmulqdq -mprfchw)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  nock_add_sources(sources simd/neon/*.c)
  set_property(SOURCE simd/neon/crc32.c PROPERTY COMPILE_OPTIONS -march=armv8-a+crc)
endif()

# Nothing reads errno or the floating-point flags, which would keep these loops from vectorising.
# A narrower vector loop for the last few rows is not worth its size.
set_property(SOURCE simd/scalar/arithmetic.c simd/avx2/arithmetic.c simd/avx512/arithmetic.c
  simd/scalar/calendar.c simd/avx2/calendar.c simd/avx512/calendar.c
  APPEND PROPERTY COMPILE_OPTIONS -fno-math-errno -fno-trapping-math
  $<$<AND:$<C_COMPILER_ID:GNU>,$<CONFIG:Release>>:--param=vect-epilogues-nomask=0>)

# Without compute, the table loses the routines that only it and the text formats call.
if(NOT NOCK_WITH_COMPUTE)
  target_compile_definitions(nock_objects PRIVATE SIMD_CORE_ONLY)
  target_compile_options(nock_objects PRIVATE -ffunction-sections -fdata-sections)
endif()

# Where nock's other libraries are looked for, besides near the program. pip's prefix is temporary.
if(NOT SKBUILD)
  set(installed_folder ${CMAKE_INSTALL_FULL_LIBDIR})
endif()
set_property(SOURCE io/sibling.c PROPERTY COMPILE_DEFINITIONS
  NOCK_LIBRARY_FOLDER="${CMAKE_INSTALL_LIBDIR}" NOCK_INSTALLED_FOLDER="${installed_folder}")

target_link_libraries(nock_objects PRIVATE ${dependencies})

# For the project's own programs, modules and tests: a member for each file, with all its symbols.
add_library(nock_internal STATIC $<TARGET_OBJECTS:nock_objects>)
target_include_directories(nock_internal PUBLIC ../include)
target_link_libraries(nock_internal PRIVATE ${dependencies})

# Hidden symbols in an archive still collide with its user's. In one object they can be local.
set(sealed ${CMAKE_CURRENT_BINARY_DIR}/nock.o)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(machine_code -flinker-output=nolto-rel) # objcopy cannot edit what -flto would leave
endif()
add_custom_command(OUTPUT ${sealed}
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${machine_code} -o ${sealed} $<TARGET_OBJECTS:nock_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${sealed}
  DEPENDS nock_objects $<TARGET_OBJECTS:nock_objects>
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(nock_shared SHARED $<TARGET_OBJECTS:nock_objects>)
add_library(nock_static STATIC ${sealed})
foreach(kind shared static)
  add_library(nock::${kind} ALIAS nock_${kind})
  target_include_directories(nock_${kind} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(nock_${kind} PRIVATE "$<BUILD_INTERFACE:${dependencies}>")
  set_target_properties(nock_${kind} PROPERTIES
    OUTPUT_NAME nock EXPORT_NAME ${kind} LINKER_LANGUAGE C)
endforeach()
set_target_properties(nock_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# The pool's threads run the library's code, so it must stay mapped after a dlclose.
target_link_options(nock_shared PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete,--gc-sections>)

include(../cmake/package.cmake)
