# libnock_sqlite, an ADBC driver. It has its own hidden copy of what it uses of libnock, and exports
# ADBC's functions alone.
find_package(PkgConfig REQUIRED)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.37)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/builtins.c$")
add_library(nock_sqlite_objects OBJECT ${sources})
target_include_directories(nock_sqlite_objects PRIVATE ..)
target_link_libraries(nock_sqlite_objects PUBLIC PkgConfig::sqlite PRIVATE nock_internal)
# Each cell takes three calls into SQLite.
target_compile_options(nock_sqlite_objects PRIVATE -fno-plt)

add_library(nock_sqlite SHARED builtins.c)
target_include_directories(nock_sqlite PRIVATE .. PUBLIC ../../include)
target_link_libraries(nock_sqlite PRIVATE nock_sqlite_objects nock_internal)
# A driver manager has functions of the same names, and unloads a driver while its arrays may live.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(nock_sqlite PRIVATE
  "$<$<PLATFORM_ID:Linux>:LINKER:--version-script=${exports},-Bsymbolic,-z,nodelete>"
  "$<$<PLATFORM_ID:Linux>:LINKER:--gc-sections,--as-needed>")
set_target_properties(nock_sqlite PROPERTIES SOVERSION 0)
if(NOT SKBUILD) # a wheel cannot hold links
  set_target_properties(nock_sqlite PROPERTIES VERSION ${PROJECT_VERSION})
endif()
install(TARGETS nock_sqlite LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# A manifest gives its driver's absolute path, so the build and each installation have their own.
set(manifest ${CMAKE_CURRENT_SOURCE_DIR}/nock_sqlite.toml.in)
set(file_name libnock_sqlite.so.0)
set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${file_name})
configure_file(${manifest} ${PROJECT_BINARY_DIR}/etc/adbc/drivers/nock_sqlite.toml @ONLY)
install(CODE "
  set(PROJECT_VERSION ${PROJECT_VERSION})
  get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
  get_filename_component(library \"${CMAKE_INSTALL_LIBDIR}/${file_name}\" ABSOLUTE
    BASE_DIR \"\${prefix}\")
  configure_file(\"${manifest}\" \"${CMAKE_CURRENT_BINARY_DIR}/nock_sqlite.toml\" @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/nock_sqlite.toml
  DESTINATION ${CMAKE_INSTALL_SYSCONFDIR}/adbc/drivers)
