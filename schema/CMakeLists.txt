adql_add_library(adql_schema)
target_link_libraries(adql_schema PUBLIC adql_base PRIVATE LibXml2::LibXml2 XercesC::XercesC)

# The XSDs become string literals, so that the installed program needs no file.
file(GLOB schemas CONFIGURE_DEPENDS xsd/*.xsd)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schemas})
set(entries "")
foreach(schema IN LISTS schemas)
  get_filename_component(name ${schema} NAME)
  file(READ ${schema} text)
  string(APPEND entries "{\"${name}\", R\"xsd(${text})xsd\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_schemas.inc CONTENT "@entries@" @ONLY)
target_include_directories(adql_schema PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
