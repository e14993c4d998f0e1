# The parser and the BNF pages, both generated from the grammar.
find_program(PYTHON3_TOOL python3 REQUIRED)
find_program(ANTLR4_TOOL antlr4 REQUIRED)
find_path(ANTLR4_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR4_LIBRARY antlr4-runtime REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)

# Clang refuses one header of ANTLR 4.9, which no parser needs, so we include all but that one.
file(READ ${ANTLR4_INCLUDE_DIR}/antlr4-runtime.h all_headers)
string(REPLACE "#include \"misc/InterpreterDataReader.h\"" "" all_headers "${all_headers}")
string(APPEND all_headers "\n#include \"grammar/recogniser.h\"\n")
file(CONFIGURE OUTPUT ${generated}/antlr4-runtime.h CONTENT "@all_headers@" @ONLY)

add_custom_command(
  OUTPUT ${generated}/AdqlParser.cpp ${generated}/AdqlParser.h
  COMMAND ${ANTLR4_TOOL} -Dlanguage=Cpp -Werror -no-listener -package adql_grammar
          -DsuperClass=Recogniser -o ${generated} Adql.g4
  COMMAND ${CMAKE_COMMAND} -DPARSER=${generated}/AdqlParser.cpp -P RequireLl1.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS Adql.g4 RequireLl1.cmake
  COMMENT "Generating the parser")

file(GLOB bnf_sources CONFIGURE_DEPENDS bnf/*.py bnf/*.css)
add_custom_command(
  OUTPUT ${generated}/bnf.cpp
  COMMAND ${PYTHON3_TOOL} -B bnf/generate.py Adql.g4 ${generated}/bnf.cpp
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS Adql.g4 ${bnf_sources}
  COMMENT "Generating the BNF pages")

add_library(adql_grammar STATIC ${generated}/AdqlParser.cpp ${generated}/bnf.cpp)
target_include_directories(adql_grammar PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(adql_grammar SYSTEM PUBLIC
  $<BUILD_INTERFACE:${generated}> $<BUILD_INTERFACE:${ANTLR4_INCLUDE_DIR}>)
# Before 4.10, ANTLR's headers take u8"..." for plain characters.
target_compile_options(adql_grammar PUBLIC -fno-char8_t PRIVATE -O2 -w)
target_link_libraries(adql_grammar PUBLIC adql_base ${ANTLR4_LIBRARY} Threads::Threads)
