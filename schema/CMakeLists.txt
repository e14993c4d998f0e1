adql_add_library(adql_schema)
target_link_libraries(adql_schema PUBLIC adql_base PRIVATE LibXml2::LibXml2)
