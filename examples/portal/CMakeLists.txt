cmake_minimum_required(VERSION 3.25)
project(portal LANGUAGES CXX)

# Use the installed package, or with -DADQL_GIT=URL build the library from source.
if(ADQL_GIT)
  include(FetchContent)
  set(ADQL_RUNTIME OFF)  # We only plan, so no database client need be installed.
  FetchContent_Declare(adql GIT_REPOSITORY ${ADQL_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(adql)
elseif(NOT TARGET adql::plan)
  find_package(adql REQUIRED)
endif()

add_executable(portal portal.cpp)
target_link_libraries(portal PRIVATE adql::plan)
