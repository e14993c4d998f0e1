#pragma once

// ADQL to SQL, and the syntax tree. Link adql::compiler. docs/library.md shows how to use it.
//
//   adql::Translation result = adql::translate(query, adql::find_dialect("postgres"));
//
// Every call may be made from many threads at once.

#include "adql/compiler/compile.h"
#include "adql/compiler/syntax/documents.h"
#include "adql/compiler/syntax/edit.h"
#include "adql/compiler/syntax/format.h"
#include "adql/compiler/syntax/parse.h"
#include "adql/compiler/syntax/search.h"
#include "adql/dialects/dialect.h"
#include "adql/dialects/translate.h"
#include "adql/schema/metadata.h"
