#pragma once

#include <string>
#include <vector>

#include "adql/runtime/engines/engine.h"
#include "schema/xml/xml.h"

// A service's TAP_SCHEMA, as the elements that its /tables would have given.

namespace adql::tap {

/// A tableset whose tables have only their names.
XmlElement list_tap_schema(Engine& engine, const Cancellation& cancellation);

/// A table element with the columns of each of these, from one request.
std::vector<XmlElement> describe_by_tap_schema(const std::vector<std::string>& names,
                                               Engine& engine, const Cancellation& cancellation);

}  // namespace adql::tap
