#pragma once

// Running queries and plans over databases, services and files. Link adql::runtime.

#include "adql/plan.h"
#include "adql/runtime/run.h"
#include "adql/runtime/tables/tables.h"
#include "adql/runtime/watch/watch.h"
