#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adql/plan/planner.h"
#include "dialects/plain_adql/features.h"
#include "schema/xml/xml.h"

namespace adql::tap {

/// The most that one number takes in a VOTable, with its tags.
constexpr std::int64_t bytes_of_a_number = 34;

/// What a service says of itself, in TAPRegExt.
struct Capabilities {
  Features features{"adql-2.0"};  ///< With its family's traits, and the user's.
  std::vector<UserFunction> functions;
  bool has_binary2 = false;
  bool takes_uploads = false;
  std::optional<std::int64_t> default_rows;
  std::optional<std::int64_t> most_rows;
  std::optional<std::int64_t> most_bytes;
  std::optional<std::int64_t> most_upload_rows;
  std::optional<std::int64_t> most_upload_bytes;
};

Capabilities read_capabilities(const XmlElement& root, const std::string& service_url,
                               const ServiceSettings& settings);

}  // namespace adql::tap
