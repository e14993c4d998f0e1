#include "runtime/engines/tap/capabilities.h"

#include "adql/runtime/tables/tables.h"
#include "adql/schema/metadata.h"
#include "base/text.h"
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

}  // namespace

Capabilities read_capabilities(const XmlElement& root) {
  Capabilities capabilities;
  for (const XmlElement* tap : root.all("capability")) {
    if (!equal_ignoring_case(tap->get("standardID"), "ivo://ivoa.net/std/TAP")) continue;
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
    capabilities.most_upload_rows = stated_limit(tap->child("uploadLimit"), "hard", "row");
    capabilities.most_upload_bytes = stated_limit(tap->child("uploadLimit"), "hard", "byte");
  }
  return capabilities;
}

}  // namespace adql::tap
