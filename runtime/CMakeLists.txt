# The layers of the runtime, from the bottom up. docs/architecture.md says what each is for.
set(layers_so_far adql_plan)

# adql_add_layer(TARGET FOLDER...) makes a library of the folders, on top of the layers before it.
#
# All our headers are found from the project's root, so linking alone would not keep a layer from
# including one above it. Each layer therefore searches first in a folder of stubs, which has an
# #error in place of every header of the runtime that is not in this layer or below.
set(include_root ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE internal CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.h)
file(GLOB_RECURSE public CONFIGURE_DEPENDS RELATIVE ${include_root} ${include_root}/adql/runtime/*.h)
set(out_of_reach ${internal} ${public})
macro(adql_add_layer target)
  set(sources "")
  foreach(folder ${ARGN})
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
    list(APPEND sources ${found})
    list(FILTER out_of_reach EXCLUDE REGEX "runtime/${folder}/")
  endforeach()
  add_library(${target} STATIC)
  adql_add_sources(${target} ${sources})
  target_link_libraries(${target} PUBLIC ${layers_so_far})
  set(layers_so_far ${target})

  set(stubs ${CMAKE_CURRENT_BINARY_DIR}/out_of_reach/${target})
  foreach(header IN LISTS out_of_reach)
    file(CONFIGURE OUTPUT ${stubs}/${header}
         CONTENT "#error \"the layer ${target} may not include ${header}\"\n")
  endforeach()
  target_include_directories(${target} BEFORE PRIVATE ${stubs})
endmacro()
file(REMOVE_RECURSE ${CMAKE_CURRENT_BINARY_DIR}/out_of_reach)  # Headers may have moved.

adql_add_layer(adql_io io)
find_package(BZip2 REQUIRED GLOBAL)
pkg_check_modules(io REQUIRED IMPORTED_TARGET GLOBAL libcurl zlib)
target_link_libraries(adql_io PUBLIC Threads::Threads PRIVATE PkgConfig::io BZip2::BZip2)

adql_add_layer(adql_rows rows)

adql_add_layer(adql_duck duck)
target_link_libraries(adql_duck PUBLIC duckdb::duckdb)

adql_add_layer(adql_tables tables)
pkg_check_modules(tables REQUIRED IMPORTED_TARGET GLOBAL cfitsio yaml-cpp libutf8proc)
target_link_libraries(adql_tables PRIVATE PkgConfig::tables LibXml2::LibXml2 nlohmann_json::nlohmann_json)

adql_add_layer(adql_engines engines)
pkg_check_modules(engines REQUIRED IMPORTED_TARGET GLOBAL sqlite3 libpq libmariadb libutf8proc odbc)
target_link_libraries(adql_engines PRIVATE PkgConfig::engines nlohmann_json::nlohmann_json)

# The script that spark-submit runs becomes a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS engines/spark/application.py)
file(READ engines/spark/application.py text)
file(CONFIGURE OUTPUT spark_application.inc CONTENT "R\"python(@text@)python\"" @ONLY)
target_include_directories(adql_engines PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

list(REMOVE_ITEM out_of_reach adql/runtime/run.h)
adql_add_layer(adql_executor tiles executor)

adql_add_layer(adql_applications crossmatch match serve watch)
pkg_check_modules(applications REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib sqlite3)
target_link_libraries(adql_applications PRIVATE PkgConfig::applications nlohmann_json::nlohmann_json)
add_library(adql_runtime ALIAS adql_applications)

# The page's files become string literals, so that the installed program needs none.
find_path(ADQL_CODEMIRROR lib/codemirror.js PATHS /usr/share/javascript/codemirror REQUIRED
          DOC "CodeMirror 5, the page's editor")
file(GLOB page_files CONFIGURE_DEPENDS serve/page/*.html serve/page/*.css serve/page/*.js)
foreach(file lib/codemirror.js lib/codemirror.css mode/sql/sql.js addon/hint/show-hint.js
             addon/hint/show-hint.css)
  list(APPEND page_files ${ADQL_CODEMIRROR}/${file})
endforeach()
set(entries "")
foreach(file IN LISTS page_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  get_filename_component(name ${file} NAME)
  file(READ ${file} text)
  string(APPEND entries "{\"/${name}\", R\"page(${text})page\"},\n")
endforeach()
target_compile_options(adql_applications PRIVATE -Wno-overlength-strings)
file(CONFIGURE OUTPUT page_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(adql_applications PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
