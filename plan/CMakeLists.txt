adql_add_library(adql_plan)
target_link_libraries(adql_plan PUBLIC adql_dialects PRIVATE XercesC::XercesC nlohmann_json::nlohmann_json)
# The front program hides passwords too, and must not be made to link the XML libraries for it.
set_source_files_properties(endpoint.cpp passwords.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
