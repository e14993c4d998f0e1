#pragma once

// ADQL to an ExecPlan over many archives. Link adql::plan, which has no database client.
//
//   adql::Planning result = adql::plan(query, adql::read_federation_file("federation.xml"));

#include "adql/compiler.h"
#include "adql/plan/planner.h"
#include "adql/plan/signature.h"
