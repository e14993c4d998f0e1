#include "runtime/engines/tap/capabilities.h"

#include <algorithm>

#include "adql/runtime/tables/tables.h"
#include "adql/schema/metadata.h"
#include "base/text.h"
#include "plan/services/families.h"
#include "runtime/tables/common/cells.h"

namespace adql::tap {
namespace {

std::optional<std::int64_t> stated_limit(const XmlElement* limits, std::string_view which,
                                         std::string_view unit) {
  const XmlElement* limit = limits != nullptr ? limits->child(which) : nullptr;
  if (limit == nullptr || limit->get("unit") != unit) return std::nullopt;
  const auto value = parse_integer(trim(limit->text));
  return value > 0 ? value : std::nullopt;
}

void add_feature(Capabilities& capabilities, const std::string& form, bool is_function) {
  capabilities.features.push_back(to_lower(trim(form.substr(0, form.find('(')))));
  if (!is_function) return;
  try {
    capabilities.functions.push_back(parse_signature(form));
  } catch (const Error&) {
    // Services write these by hand. One that makes no sense can still be declared with --udf.
  }
}

void add_language(Capabilities& capabilities, const XmlElement& language) {
  for (const XmlElement* version : language.all("version")) {
    if (trim(version->text) == "2.1") capabilities.features.emplace_back("adql-2.1");
  }
  for (const XmlElement* group : language.all("languageFeatures")) {
    const bool are_functions = to_lower(group->get("type")).ends_with("#features-udf");
    for (const XmlElement* feature : group->all("feature")) {
      add_feature(capabilities, feature->child_text("form"), are_functions);
    }
  }
}

/// The lesser of the two, since no request can raise a limit in bytes, or one on uploads.
std::optional<std::int64_t> fixed_limit(const XmlElement* limits, std::string_view unit) {
  const auto usual = stated_limit(limits, "default", unit);
  const auto hard = stated_limit(limits, "hard", unit);
  return usual && hard ? std::min(usual, hard) : std::max(usual, hard);
}

void add_missing_geometry(Capabilities& capabilities) {
  Features missing;
  for (const std::string& word : geometry_words()) {
    if (!declares(capabilities.features, word)) missing.push_back("no-" + word);
  }
  if (missing.size() == geometry_words().size()) {
    // Some have it all and declare none of it, but give that away in their own functions.
    const bool uses_shapes = std::ranges::any_of(capabilities.functions, [](const auto& function) {
      return is_geometry(function.result) ||
             std::ranges::any_of(function.parameters, is_geometry, &UserFunction::Parameter::type);
    });
    missing = uses_shapes ? Features{} : Features{"no-geometry"};
  }
  capabilities.features.insert(capabilities.features.end(), missing.begin(), missing.end());
}

/// The identifiers and addresses of all its capabilities.
std::string identifiers_in(const XmlElement& root) {
  std::string text;
  for (const XmlElement* capability : root.all("capability")) {
    text += " " + capability->get("standardID");
    for (const XmlElement* interface : capability->all("interface"))
      text += " " + interface->child_text("accessURL");
  }
  return text;
}

}  // namespace

Capabilities read_capabilities(const XmlElement& root, const std::string& service_url,
                               const ServiceSettings& settings) {
  if (root.name != "capabilities") {
    throw EngineError(
        "tap-failed"_code,
        service_url + "/capabilities is no list of capabilities, but <" + root.name + ">",
        "check the address, and whether you must sign in");
  }
  Capabilities capabilities;
  for (const XmlElement* tap : root.all("capability")) {
    const std::string standard = tap->get("standardID");
    if (!equal_ignoring_case(standard.substr(0, standard.find('#')), "ivo://ivoa.net/std/TAP"))
      continue;
    for (const XmlElement* language : tap->all("language")) {
      if (language->child_text("name") == "ADQL") add_language(capabilities, *language);
    }
    for (const XmlElement* format : tap->all("outputFormat")) {
      capabilities.has_binary2 |=
          format_named(format->child_text("mime")) == TableFormat::VoTableBinary;
    }
    for (const XmlElement* method : tap->all("uploadMethod")) {
      capabilities.takes_uploads |= method->get("ivo-id").ends_with("#upload-inline");
    }
    capabilities.default_rows = stated_limit(tap->child("outputLimit"), "default", "row");
    capabilities.most_rows = stated_limit(tap->child("outputLimit"), "hard", "row");
    capabilities.most_bytes = fixed_limit(tap->child("outputLimit"), "byte");
    capabilities.most_upload_rows = fixed_limit(tap->child("uploadLimit"), "row");
    capabilities.most_upload_bytes = fixed_limit(tap->child("uploadLimit"), "byte");
  }
  add_missing_geometry(capabilities);
  const ServiceFamily& family =
      family_of(settings, service_url + identifiers_in(root), capabilities.features);
  capabilities.features = with_traits(capabilities.features, family, settings);
  return capabilities;
}

}  // namespace adql::tap
