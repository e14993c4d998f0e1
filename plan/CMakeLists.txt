adql_add_library(adql_plan)
target_link_libraries(adql_plan PUBLIC adql_dialects PRIVATE XercesC::XercesC nlohmann_json::nlohmann_json)
