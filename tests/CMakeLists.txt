# Each tests/<folder>/test_<name>.c is a cmocka program, built as the target test_<folder>_<name>.
find_package(PkgConfig REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
if(NOT NOCK_BUILD_NET)
  list(FILTER test_sources EXCLUDE REGEX ^net/)
endif()
if(NOT NOCK_BUILD_SQLITE)
  list(FILTER test_sources EXCLUDE REGEX ^sqlite/)
endif()
foreach(source ${test_sources})
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "test_\\1_\\2" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# Puts each system call that support/io_faults.c defines in the place of the real one.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS support/io_faults.c)
file(STRINGS support/io_faults.c wrapped REGEX "^WRAP")
list(TRANSFORM wrapped REPLACE "^[^,]*, ([a-z0-9_]+),.*" "LINKER:--wrap=\\1")
add_library(io_faults INTERFACE)
target_link_options(io_faults INTERFACE ${wrapped} LINKER:--undefined=io_restore)
target_link_libraries(io_faults INTERFACE test_support)
target_link_libraries(test_io_faults PRIVATE io_faults)
target_link_libraries(test_flow_faults PRIVATE io_faults)
if(TARGET nock_cli_objects)
  add_executable(nock_faulty ../cli/main.c cli/fault_point.c)
  target_link_libraries(nock_faulty PRIVATE nock_cli_objects io_faults)
endif()

# The tests that use threads, which `make test-threads` builds and runs under TSan.
set(threaded_tests
  test_base_pool test_base_zone test_core_extension_registry test_compute_executor
  test_compute_grouping test_query_query test_flow_channel test_flow_shuffle test_flow_state
  test_core_threads test_compute_threads test_io_threads)
if(NOCK_BUILD_NET)
  list(APPEND threaded_tests test_net_live_threads)
  add_dependencies(test_net_live_threads nock_net)
endif()
add_custom_target(threaded_tests DEPENDS ${threaded_tests})
set_tests_properties(${threaded_tests} PROPERTIES LABELS threads)

# The layout generator for pytest (support/layouts.py), with its own hidden copy of the library.
add_library(layouts MODULE support/generator_python.c)
target_link_libraries(layouts PRIVATE test_support)
target_link_options(layouts PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL,-z,nodelete>)

# nock's side of Arrow's integration protocol. It uses the public headers alone.
pkg_check_modules(integration_jansson REQUIRED IMPORTED_TARGET jansson)
add_executable(nock_integration integration/main.c integration/json_data.c integration/json_schema.c)
target_link_libraries(nock_integration PRIVATE nock::static PkgConfig::integration_jansson)

# A channel's two ends as a program, for the tests that play its peers.
add_executable(channel_relay flow/relay.c)
target_link_libraries(channel_relay PRIVATE test_support)

# The example pipeline, with SIGKILL at a chosen step.
if(TARGET pipeline_objects)
  add_executable(pipeline_killed flow/kill_points.c)
  target_link_libraries(pipeline_killed PRIVATE pipeline_objects)
  target_link_options(pipeline_killed PRIVATE LINKER:--wrap=rename,--wrap=remove,--wrap=sendmsg)
endif()

# The calls on paths and URLs as a program, for the tests that start servers.
if(NOCK_BUILD_NET)
  add_executable(path_calls net/path_calls.c)
  target_link_libraries(path_calls PRIVATE test_support)
  add_dependencies(path_calls nock_net)
  add_executable(live_server flow/live_server.c)
  target_link_libraries(live_server PRIVATE test_support)
  add_dependencies(live_server nock_net)
  target_link_libraries(test_net_location PRIVATE nock_net_objects)
endif()

if(NOCK_BUILD_SQLITE)
  target_link_libraries(test_sqlite_driver PRIVATE nock_sqlite_objects)
  add_library(sqlite_extension MODULE sqlite/extension.c)
  target_include_directories(sqlite_extension PRIVATE ${sqlite_INCLUDE_DIRS})
endif()
