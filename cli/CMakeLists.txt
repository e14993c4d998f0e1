# Two programs: adqlc, which starts quickly, and the full one behind it. program/front.cpp says why.
find_package(CLI11 REQUIRED)
include(GNUInstallDirs)

set(in_both
  arguments/split.cpp command.cpp help.cpp inputs.cpp interruption.cpp output.cpp program/program.cpp
  json/batch.cpp json/lines.cpp commands/check.cpp commands/find.cpp commands/fmt.cpp
  commands/parse.cpp commands/translate.cpp commands/tree_tool.cpp)
file(GLOB_RECURSE the_rest CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM the_rest program/front.cpp ${in_both})

add_library(adql_cli OBJECT)
adql_add_sources(adql_cli ${in_both})
target_link_libraries(adql_cli PUBLIC adql_runtime nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
target_compile_definitions(adql_cli PUBLIC ADQL_VERSION="${PROJECT_VERSION}")

add_executable(adqlc_full)
adql_add_sources(adqlc_full ${the_rest})
target_link_libraries(adqlc_full PRIVATE adql_cli)
set_target_properties(adqlc_full PROPERTIES OUTPUT_NAME adqlc RUNTIME_OUTPUT_DIRECTORY
                                            ${PROJECT_BINARY_DIR}/libexec)

add_executable(adqlc)
adql_add_sources(adqlc program/front.cpp)
add_dependencies(adqlc adqlc_full)
# What base/pool.h does not serve, such as JSON and strings, mimalloc allocates faster than glibc.
find_package(mimalloc REQUIRED)
# libstdc++ comes first so that its operator new serves: mimalloc's aborts where that throws.
target_link_libraries(adqlc PRIVATE stdc++ -Wl,--no-as-needed mimalloc -Wl,--as-needed adql_cli)
target_link_options(adqlc PRIVATE LINKER:--as-needed)
file(RELATIVE_PATH to_libexec ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR})
target_compile_definitions(adqlc PRIVATE ADQL_FULL_WHEN_BUILT="libexec/adqlc"
                                         ADQL_FULL_WHEN_INSTALLED="${to_libexec}/adqlc/adqlc")
