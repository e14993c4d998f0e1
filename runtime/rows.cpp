#include "runtime/rows.h"
