adql_add_library(adql_runtime)
target_link_libraries(adql_runtime PUBLIC adql_plan Threads::Threads PRIVATE LibXml2::LibXml2)
