#pragma once

#include <string>
#include <vector>

#include "adql/runtime/engines/engine.h"
#include "schema/xml/xml.h"

// A service's TAP_SCHEMA, as the elements that its /tables would have given.

namespace adql::tap {

/// A tableset whose tables have only their names.
XmlElement list_tap_schema(Engine& engine, const Cancellation& cancellation);

/// Adds the columns to these tables, in one request.
void fill_from_tap_schema(const std::vector<XmlElement*>& tables, Engine& engine,
                          const Cancellation& cancellation);

}  // namespace adql::tap
