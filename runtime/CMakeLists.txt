adql_add_library(adql_runtime)
target_link_libraries(adql_runtime PUBLIC adql_plan Threads::Threads PRIVATE LibXml2::LibXml2)

pkg_check_modules(engines REQUIRED IMPORTED_TARGET GLOBAL sqlite3 libpq libmariadb libutf8proc)
target_link_libraries(adql_runtime PRIVATE PkgConfig::engines)

find_package(BZip2 REQUIRED GLOBAL)
pkg_check_modules(tables REQUIRED IMPORTED_TARGET GLOBAL cfitsio libcurl yaml-cpp zlib)
target_link_libraries(adql_runtime PRIVATE PkgConfig::tables BZip2::BZip2)

pkg_check_modules(http_server REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
target_link_libraries(adql_runtime PRIVATE PkgConfig::http_server nlohmann_json::nlohmann_json)

# The page's files become string literals, so that the installed program needs none.
set(entries "")
foreach(name index.html page.css page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS serve/page/${name})
  file(READ serve/page/${name} text)
  string(APPEND entries "{\"/${name}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT page_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(adql_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
