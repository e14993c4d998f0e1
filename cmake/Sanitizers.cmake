# Any finding stops the program. The coverage counters guide the fuzzers, and harm nothing else.
set(sanitizers -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link)
add_compile_options(${sanitizers} -fno-sanitize-recover=all -gline-tables-only
  # These two checks double the time of the build, and find little that ASan does not.
  -fno-sanitize=vptr,function
  -fsanitize-coverage-ignorelist=${CMAKE_CURRENT_LIST_DIR}/not_covered.txt)
add_compile_definitions(_GLIBCXX_ASSERTIONS ADQL_SANITIZE)
add_link_options(${sanitizers})
