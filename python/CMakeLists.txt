# The extension module nock._core, and an importable package in <build>/python/nock.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(nock_python MODULE ${sources})
target_compile_definitions(nock_python PRIVATE Py_LIMITED_API=0x030B0000)
# The conversions call into Python for each value.
target_compile_options(nock_python PRIVATE $<$<PLATFORM_ID:Linux>:-fno-plt>)
target_compile_definitions(nock_python PRIVATE $<$<BOOL:${NOCK_WITH_PARQUET}>:NOCK_WITH_PARQUET>)
target_link_libraries(nock_python PRIVATE nock_internal Python::Module ${CMAKE_DL_LIBS} m)

# Another libnock in the process must never meet this copy's symbols, and the pool's threads need
# its code to stay mapped.
target_link_options(nock_python PRIVATE
  "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL,-z,nodelete>")

set(package ${CMAKE_CURRENT_BINARY_DIR}/nock)
set_target_properties(nock_python PROPERTIES
  PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/nock
  nock/*.py nock/*.pyi nock/py.typed)
foreach(module ${modules})
  get_filename_component(folder ${package}/${module} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/nock/${module} ${package}/${module} SYMBOLIC)
endforeach()

# Without bytecode, and where Python may not write any, each process would compile the package.
list(FILTER modules INCLUDE REGEX "\\.py$")
list(TRANSFORM modules PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/nock/)
add_custom_command(OUTPUT bytecode.stamp DEPENDS ${modules}
  COMMAND Python::Interpreter -m compileall -q ${package}
  COMMAND ${CMAKE_COMMAND} -E touch bytecode.stamp)
if(NOT SKBUILD)
  add_custom_target(nock_bytecode DEPENDS bytecode.stamp)
  add_dependencies(nock_python nock_bytecode)
endif()

# The module and the command look for nock's other libraries beside themselves.
foreach(file libnock_net.so libnock_sqlite.so.0)
  string(REGEX MATCH "nock_[a-z]+" library ${file})
  if(TARGET ${library})
    add_dependencies(nock_python ${library})
    file(CREATE_LINK ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${file} ${package}/${file} SYMBOLIC)
    list(APPEND libraries ${library})
  endif()
endforeach()

if(SKBUILD)
  install(TARGETS nock_python nock_cli ${libraries}
    LIBRARY DESTINATION nock COMPONENT python NAMELINK_SKIP
    RUNTIME DESTINATION nock COMPONENT python)
endif()
