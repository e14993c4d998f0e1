find_package(CLI11 REQUIRED)

add_executable(adqlc)
adql_add_sources(adqlc)
target_link_libraries(adqlc PRIVATE adql_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(adqlc PRIVATE ADQL_VERSION="${PROJECT_VERSION}")
