# What the tests and the fuzz targets share.
find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC .. ../../src)
target_link_libraries(test_support PUBLIC nock_internal PkgConfig::cmocka m)
