#pragma once

namespace adql {

/// The grammar for people to read, derived from Adql.g4 by the build.
struct Bnf {
  const char* text;
  const char* html;  ///< One page that needs no other file.
};

extern const Bnf extended_bnf;
extern const Bnf standard_bnf;  ///< Without the extensions.

}  // namespace adql
