pkg_check_modules(erfa REQUIRED IMPORTED_TARGET GLOBAL erfa)

adql_add_library(adql_core)
target_link_libraries(adql_core PUBLIC adql_schema PRIVATE adql_grammar PkgConfig::erfa LibXml2::LibXml2
                                nlohmann_json::nlohmann_json)
