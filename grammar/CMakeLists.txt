# The parser that ANTLR generates from the grammar.
