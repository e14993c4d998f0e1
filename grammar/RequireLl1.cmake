# ANTLR calls adaptivePredict wherever one token of lookahead does not decide.
file(STRINGS ${PARSER} decisions REGEX "adaptivePredict")
if(decisions)
  file(REMOVE ${PARSER})
  message(FATAL_ERROR "Adql.g4 is no longer LL(1):\n${decisions}")
endif()
