#pragma once

// ADQL to SQL, and the syntax tree. Link adql::compiler. docs/library.md shows how to use it.
//
//   adql::Translation result = adql::translate(query, adql::find_dialect("postgres"));
//
// Every call may be made from many threads at once.

#include "compiler/compile.h"
#include "compiler/syntax/documents.h"
#include "compiler/syntax/edit.h"
#include "compiler/syntax/format.h"
#include "compiler/syntax/parse.h"
#include "compiler/syntax/search.h"
#include "dialects/dialect.h"
#include "dialects/translate.h"
#include "schema/match_metadata.h"
#include "schema/tableset.h"
#include "schema/user_functions.h"
