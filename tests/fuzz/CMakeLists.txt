# Each fuzz_<name>.c is a libFuzzer program, which scripts/fuzz.sh runs.
find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS ../support/*.c)
add_library(fuzz_support STATIC harness.c reading.c seeds.c uses.c ${support_sources})
target_include_directories(fuzz_support PUBLIC .. ../../src)
target_link_libraries(fuzz_support PUBLIC nock_internal PkgConfig::cmocka m)

file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_support)
  # Linux can load a position-independent program where Clang 14's ASan must have its heap.
  target_link_options(${name} PRIVATE -fsanitize=fuzzer -no-pie)
endforeach()
