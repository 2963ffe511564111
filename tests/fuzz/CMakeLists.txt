# Each fuzz_<name>.c is a libFuzzer program, which scripts/fuzz.sh runs.
add_library(fuzz_support STATIC harness.c reading.c seeds.c uses.c)
target_link_libraries(fuzz_support PUBLIC test_support)

file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_support)
  # Linux can load a position-independent program where Clang 14's ASan must have its heap.
  target_link_options(${name} PRIVATE -fsanitize=fuzzer -no-pie)
endforeach()
