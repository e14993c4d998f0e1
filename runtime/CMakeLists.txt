adql_add_library(adql_runtime)
target_link_libraries(adql_runtime PUBLIC adql_plan Threads::Threads PRIVATE LibXml2::LibXml2)

pkg_check_modules(engines REQUIRED IMPORTED_TARGET GLOBAL sqlite3 libpq libmariadb libutf8proc)
target_link_libraries(adql_runtime PRIVATE PkgConfig::engines)

pkg_check_modules(tables REQUIRED IMPORTED_TARGET GLOBAL cfitsio libcurl yaml-cpp zlib)
target_link_libraries(adql_runtime PRIVATE PkgConfig::tables)
