# Finds DuckDB's C library, as the target duckdb::duckdb. One that is installed serves as it is.
# Otherwise the one that ./dev fetches is taken, and is installed along with adqlc.
set(ADQL_BUNDLED_DUCKDB "" CACHE PATH "A folder with duckdb.h and a libduckdb.so to install with adqlc")
if(NOT ADQL_BUNDLED_DUCKDB)
  find_library(DUCKDB_LIBRARY duckdb)
  find_path(DUCKDB_INCLUDE_DIR duckdb.h)
  if(NOT DUCKDB_LIBRARY OR NOT DUCKDB_INCLUDE_DIR)
    set(cache $ENV{HOME}/.cache)
    if(DEFINED ENV{XDG_CACHE_HOME})
      set(cache $ENV{XDG_CACHE_HOME})
    endif()
    set(ADQL_BUNDLED_DUCKDB ${cache}/adqlc/libduckdb CACHE PATH "" FORCE)
  endif()
endif()
if(ADQL_BUNDLED_DUCKDB)
  set(DUCKDB_LIBRARY ${ADQL_BUNDLED_DUCKDB}/libduckdb.so)
  set(DUCKDB_INCLUDE_DIR ${ADQL_BUNDLED_DUCKDB})
endif()
if(NOT EXISTS ${DUCKDB_LIBRARY})
  message(FATAL_ERROR "DuckDB 1.5 is needed. Run `./dev prepare`, or name one that is "
                      "installed with -DDUCKDB_LIBRARY=FILE -DDUCKDB_INCLUDE_DIR=FOLDER.")
endif()

add_library(duckdb::duckdb SHARED IMPORTED GLOBAL)
set_target_properties(duckdb::duckdb PROPERTIES
  IMPORTED_LOCATION ${DUCKDB_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${DUCKDB_INCLUDE_DIR})
