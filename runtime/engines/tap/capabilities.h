#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adql/schema/catalog.h"
#include "schema/xml/xml.h"

namespace adql::tap {

/// What a service says of itself, in TAPRegExt.
struct Capabilities {
  /// "adql-2.0", perhaps "adql-2.1", and each optional feature and function by its name in lower
  /// case.
  std::vector<std::string> features{"adql-2.0"};
  std::vector<UserFunction> functions;
  bool has_binary2 = false;
  bool takes_uploads = false;
  std::optional<std::int64_t> default_rows;
  std::optional<std::int64_t> most_rows;
  std::optional<std::int64_t> most_upload_rows;
  std::optional<std::int64_t> most_upload_bytes;
};

Capabilities read_capabilities(const XmlElement& root);

}  // namespace adql::tap
