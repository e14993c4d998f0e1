# The package is put together in the build tree, so PYTHONPATH=build/python finds it.
set(Python3_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that the module is for")
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS)
adql_add_sources(_core)
target_link_libraries(_core PRIVATE adql::runtime)
target_link_options(_core PRIVATE ${ADQL_INHERIT_SEARCH_PATH})
target_compile_definitions(_core PRIVATE ADQL_VERSION="${PROJECT_VERSION}")
# Little time is spent in this glue, and pybind11 is slow to optimise.
target_compile_options(_core PRIVATE -O1)

set(ADQL_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where to install the Python package")
file(RELATIVE_PATH to_libraries /${ADQL_PYTHON_DIR}/adqlc /${CMAKE_INSTALL_LIBDIR})
set_target_properties(_core PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY adqlc INSTALL_RPATH $ORIGIN/${to_libraries})

file(GLOB python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     adqlc/*.py adqlc/*.pyi adqlc/py.typed)
foreach(file IN LISTS python_files)
  configure_file(${file} ${file} COPYONLY)
endforeach()
install(TARGETS _core DESTINATION ${ADQL_PYTHON_DIR}/adqlc COMPONENT run)
install(FILES ${python_files} DESTINATION ${ADQL_PYTHON_DIR}/adqlc COMPONENT run)
