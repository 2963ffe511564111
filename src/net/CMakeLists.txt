# libnock_net, which libnock loads at the first URL. It has its own hidden copy of the little that
# it uses of libnock, and exports one table.
find_package(PkgConfig REQUIRED)
pkg_check_modules(net_packages REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.85 expat libcrypto)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/server.c$")
add_library(nock_net_objects OBJECT ${sources})
target_include_directories(nock_net_objects PRIVATE ..)
target_link_libraries(nock_net_objects PUBLIC PkgConfig::net_packages PRIVATE nock_internal)

if(NOCK_WITH_SERVER)
  pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)
  target_sources(nock_net_objects PRIVATE server.c)
  target_link_libraries(nock_net_objects PUBLIC PkgConfig::microhttpd)
  set_property(SOURCE library.c PROPERTY COMPILE_DEFINITIONS NOCK_WITH_SERVER)
endif()

add_library(nock_net MODULE)
target_link_libraries(nock_net PRIVATE nock_net_objects nock_internal)
target_link_options(nock_net PRIVATE
  "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL,--as-needed>")
# Clang leaves a sanitizer's own symbols to the program.
if(NOT NOCK_SANITIZE)
  target_link_options(nock_net PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:-z,defs>")
endif()
install(TARGETS nock_net LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
