find_package(CLI11 REQUIRED)

add_executable(adqlc)
adql_add_sources(adqlc)
target_link_libraries(adqlc PRIVATE adql_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
