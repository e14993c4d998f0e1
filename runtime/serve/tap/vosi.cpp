#include <algorithm>

#include "adql/schema/metadata.h"
#include "base/text.h"
#include "compiler/functions/signatures.h"
#include "dialects/plain_adql/features.h"
#include "runtime/serve/backend/access.h"
#include "runtime/serve/backend/obscore.h"
#include "runtime/serve/tap/resources.h"

namespace adql::serve {
namespace {

const std::string tap_reg_ext = "ivo://ivoa.net/std/TAPRegExt#";

void add_features(XmlElement& language, const std::string& type,
                  const std::vector<std::string>& forms) {
  XmlElement& group = language.add("languageFeatures").set("type", type);
  for (const std::string& form : forms) group.add("feature").add("form", form);
}

std::vector<std::string> function_signatures(const Backend& backend) {
  std::vector<std::string> forms;
  for (const Function& function : function_registry) {
    if (function.origin != Origin::Ivoa) continue;
    for (std::string& form : written_signatures(function)) forms.push_back(std::move(form));
  }
  for (const Catalog* catalog : {&backend.catalog(), &backend.compile_options().catalog}) {
    for (const UserFunction& function : catalog->functions) forms.push_back(signature_of(function));
  }
  return forms;
}

std::vector<std::string> geometry_functions() {
  std::vector<std::string> names = geometry_words();
  std::ranges::transform(names, names.begin(), to_upper);
  return names;
}

void add_adql_language(XmlElement& capability, const Backend& backend) {
  XmlElement& language = capability.add("language");
  language.add("name", "ADQL");
  for (const std::string version : {"2.0", "2.1"}) {
    language.add("version", version).set("ivo-id", "ivo://ivoa.net/std/ADQL#v" + version);
  }
  language.add("description",
               "ADQL with cross-matches: XMATCH(a, b, !c) < 3.5, REGION(shape, a), BEST BY");
  add_features(language, tap_reg_ext + "features-udf", function_signatures(backend));
  add_features(language, tap_reg_ext + "features-adqlgeo", geometry_functions());
  add_features(language, tap_reg_ext + "features-adql-string", {"LOWER", "UPPER", "ILIKE"});
  add_features(language, tap_reg_ext + "features-adql-sets", {"UNION", "EXCEPT", "INTERSECT"});
  add_features(language, tap_reg_ext + "features-adql-common-table", {"WITH"});
  add_features(language, tap_reg_ext + "features-adql-type", {"CAST"});
  add_features(language, tap_reg_ext + "features-adql-unit", {"IN_UNIT"});
  add_features(language, tap_reg_ext + "features-adql-offset", {"OFFSET"});
  // Older validators reject ADQL 2.1's key for COALESCE.
  add_features(language, "urn:adqlc:features:1",
               {"XMATCH", "XMATCH_LIMIT", "XMEAN", "XPOS", "REGION", "ELLIPSE", "BEST BY", "CASE",
                "COALESCE", "SELECT INTO"});
}

void add_limit(XmlElement& capability, const char* name, std::int64_t value,
               const char* unit = "") {
  XmlElement& limit = capability.add(name);
  for (const char* which : {"default", "hard"})
    limit.add(which, std::to_string(value)).set_if_any("unit", unit);
}

XmlElement& add_capability(XmlElement& root, const std::string& standard, const std::string& url) {
  const bool is_tap = standard == "TAP";
  XmlElement& capability =
      root.add("capability").set("standardID", "ivo://ivoa.net/std/" + standard);
  XmlElement& interface =
      capability.add("interface").set("xsi:type", "vs:ParamHTTP").set("role", "std");
  interface.set_if_any("version", is_tap ? "1.1" : "")
      .add("accessURL", url)
      .set("use", is_tap ? "base" : "full");
  return capability;
}

XmlElement capabilities_element(const Backend& backend, const std::string& url) {
  XmlElement root{"vosi:capabilities"};
  root.set("xmlns:vosi", "http://www.ivoa.net/xml/VOSICapabilities/v1.0")
      .set("xmlns:tr", "http://www.ivoa.net/xml/TAPRegExt/v1.0")
      .set("xmlns:vr", "http://www.ivoa.net/xml/VOResource/v1.0")
      .set("xmlns:vs", "http://www.ivoa.net/xml/VODataService/v1.1")
      .set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
  XmlElement& tap = add_capability(root, "TAP", url).set("xsi:type", "tr:TableAccess");
  if (const std::string version = obscore_version(backend.own().catalog); !version.empty()) {
    tap.add("dataModel", "ObsCore-" + version)
        .set("ivo-id", version == "1.0" ? "ivo://ivoa.net/std/ObsCore/v1.0"
                                        : "ivo://ivoa.net/std/ObsCore#core-1.1");
  }
  add_adql_language(tap, backend);
  for (const std::string alias :
       {"votable", "votable/b2", "csv", "tsv", "ecsv", "fits", "parquet"}) {
    XmlElement& format = tap.add("outputFormat");
    format.add("mime", std::string(media_type(format_named(alias).value_or(TableFormat::VoTable))));
    format.add("alias", alias);
  }
  for (const char* method : {"upload-inline", "upload-http"})
    tap.add("uploadMethod").set("ivo-id", tap_reg_ext + method);
  add_limit(tap, "retentionPeriod", backend.limits().keep_seconds);
  add_limit(tap, "executionDuration", backend.limits().seconds);
  add_limit(tap, "outputLimit", backend.limits().rows, "row");
  add_limit(tap, "uploadLimit", backend.limits().body_bytes, "byte");

  add_capability(root, "VOSI#capabilities", url + "/capabilities");
  add_capability(root, "VOSI#availability", url + "/availability");
  add_capability(root, "VOSI#tables", url + "/tables");
  root.add("capability")
      .set("standardID", "ivo://ivoa.net/std/DALI#examples")
      .add("interface")
      .set("xsi:type", "vr:WebBrowser")
      .add("accessURL", url + "/examples")
      .set("use", "full");
  return root;
}

XmlElement availability_element() {
  XmlElement root{"availability"};
  root.set("xmlns", "http://www.ivoa.net/xml/VOSIAvailability/v1.0").add("available", "true");
  return root;
}

}  // namespace

Response answer_vosi(const Backend& backend, const Request& request) {
  const auto document = [](const XmlElement& root) {
    return Response{.media_type = "text/xml", .body = write_xml(root)};
  };
  if (request.path == "/tap/tables") return document(backend.tableset());
  if (request.path == "/tap/availability") return document(availability_element());
  if (request.path != "/tap/capabilities") refuse_unknown_resource(request);
  return document(capabilities_element(backend, base_url(request, backend.settings()) + "/tap"));
}

}  // namespace adql::serve
