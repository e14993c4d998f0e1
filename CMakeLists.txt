cmake_minimum_required(VERSION 3.25)
project(adqlc VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A compiler and query planner for ADQL")

option(ADQL_UNITY "Compile each folder as one unit, which is several times as fast" ON)
option(ADQL_TESTS "Build the unit tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Folders.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(LibXml2 REQUIRED)
find_package(XercesC REQUIRED)

# Each folder may use only those above it.
add_subdirectory(base)
add_subdirectory(grammar)
add_subdirectory(schema)
add_subdirectory(compiler)
add_subdirectory(dialects)
add_subdirectory(plan)
add_subdirectory(runtime)
add_subdirectory(cli)
if(ADQL_TESTS)
  add_subdirectory(tests/unit)
  add_subdirectory(tests/dialects)
endif()
