#include "schema/catalog.h"
