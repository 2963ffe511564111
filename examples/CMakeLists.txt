# Example programs. They see the public headers alone.
foreach(example late_flights share_column user_kernel)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE nock::static)
endforeach()

if(NOCK_BUILD_SQLITE)
  add_executable(rows_to_columns rows_to_columns.c)
  target_link_libraries(rows_to_columns PRIVATE nock_sqlite nock::static)
endif()

if(NOCK_WITH_FLOW AND NOCK_WITH_PARQUET AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(pipeline_objects OBJECT
    pipeline/main.c pipeline/flags.c pipeline/job_id.c
    pipeline/coordinator.c pipeline/clock.c pipeline/worker.c)
  target_link_libraries(pipeline_objects PUBLIC nock::static)
  add_executable(pipeline)
  target_link_libraries(pipeline PRIVATE pipeline_objects)
endif()
