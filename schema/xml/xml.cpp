#include "schema/xml/xml.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace adql {
namespace {

template <typename Number>
std::optional<Number> numeric_attribute(const XmlElement& element, std::string_view key,
                                        std::string_view space, std::string_view expected) {
  const std::string* written = element.attribute(key, space);
  if (!written) return std::nullopt;
  std::string_view digits = trim(*written);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(value)) {
    throw element.error("xml-invalid"_code,
                        fmt::format("{} must be {}, not \"{}\"", key, expected, *written));
  }
  return value;
}

}  // namespace

const std::string* XmlElement::attribute(std::string_view key, std::string_view space) const {
  const auto found = std::ranges::find_if(
      attributes, [&](const XmlAttribute& one) { return one.name == key && one.uri == space; });
  return found == attributes.end() ? nullptr : &found->value;
}

std::string XmlElement::get(std::string_view key, std::string_view space) const {
  const std::string* value = attribute(key, space);
  return value ? *value : std::string();
}

std::optional<std::int64_t> XmlElement::integer(std::string_view key,
                                                std::string_view space) const {
  return numeric_attribute<std::int64_t>(*this, key, space, "a whole number");
}

std::optional<double> XmlElement::number(std::string_view key, std::string_view space) const {
  return numeric_attribute<double>(*this, key, space, "a number");
}

std::optional<bool> XmlElement::boolean(std::string_view key, std::string_view space) const {
  const std::string* written = attribute(key, space);
  if (!written) return std::nullopt;
  const std::string_view word = trim(*written);
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  throw error("xml-invalid"_code, fmt::format("{} must be true or false, not \"{}\"", key, word));
}

const XmlElement* XmlElement::child(std::string_view key) const {
  const auto found = std::ranges::find(children, key, &XmlElement::name);
  return found == children.end() ? nullptr : &*found;
}

std::vector<const XmlElement*> XmlElement::all(std::string_view key) const {
  std::vector<const XmlElement*> found;
  for (const XmlElement& element : children) {
    if (element.name == key) found.push_back(&element);
  }
  return found;
}

std::string XmlElement::child_text(std::string_view key) const {
  const XmlElement* found = child(key);
  return found ? std::string(trim(found->text)) : std::string();
}

Error XmlElement::error(Code code, std::string message, std::string hint) const {
  return Error::in_file(code, file ? *file : "", line, std::move(message), std::move(hint));
}

XmlElement& XmlElement::set(std::string key, std::string value) {
  attributes.push_back({std::move(key), std::move(value)});
  return *this;
}

XmlElement& XmlElement::set_if_any(std::string key, std::string value) {
  return value.empty() ? *this : set(std::move(key), std::move(value));
}

XmlElement& XmlElement::add(std::string key, std::string content) {
  children.push_back({std::move(key), std::move(content)});
  return children.back();
}

}  // namespace adql
