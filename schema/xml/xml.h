#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/base/diagnostic.h"

// Small XML documents as plain values. Reading expands no entity and opens no other resource.

namespace adql {

struct XmlAttribute {
  std::string name;  ///< Read: with no prefix. Written as it stands, so it may have one.
  std::string value;
  std::string uri;  ///< Its namespace, when read.
};

struct XmlElement {
  std::string name;  ///< Read: with no prefix. Written as it stands, so it may have one.
  std::string text;  ///< Exactly as written; empty if it is only blanks between children.
  std::vector<XmlAttribute> attributes;
  std::vector<XmlElement> children;
  std::string uri;  ///< Its namespace, when read.
  std::shared_ptr<const std::string> file;
  std::size_t line = 0;

  /// Null if there is none. With no `space`, only an attribute in no namespace is found.
  const std::string* attribute(std::string_view key, std::string_view space = {}) const;
  /// The attribute, or the empty string.
  std::string get(std::string_view key, std::string_view space = {}) const;
  /// These throw Error if the attribute is there but is not of that type.
  std::optional<std::int64_t> integer(std::string_view key, std::string_view space = {}) const;
  std::optional<double> number(std::string_view key, std::string_view space = {}) const;
  std::optional<bool> boolean(std::string_view key, std::string_view space = {}) const;

  /// The first child of this name, or null.
  const XmlElement* child(std::string_view key) const;
  std::vector<const XmlElement*> all(std::string_view key) const;
  /// That child's text, trimmed; empty if there is none.
  std::string child_text(std::string_view key) const;

  /// An error at this element's file and line.
  Error error(Code code, std::string message, std::string hint = {}) const;

  XmlElement& set(std::string key, std::string value);
  /// Does nothing if the value is empty.
  XmlElement& set_if_any(std::string key, std::string value);
  /// Appends a child. The reference lasts until the next is added.
  XmlElement& add(std::string key, std::string content = {});
};

/// Runs `read`, and gives any error that it throws the element's place.
template <typename Read>
void at_element(const XmlElement& element, const Read& read) {
  try {
    read();
  } catch (const Error& error) {
    const Diagnostic& fault = error.diagnostic();
    throw element.error({fault.code}, fault.message, fault.hint);
  }
}

constexpr std::size_t most_xml_bytes = std::size_t{100} << 20U;

/// Throws Error, with `file` and the line, if the text is not well formed, declares entities or is
/// past a limit. `deepest` counts elements inside elements.
XmlElement parse_xml(std::string_view text, const std::string& file, std::size_t deepest = 256);

/// An indented UTF-8 document. Namespaces are declared by setting "xmlns" attributes.
std::string write_xml(const XmlElement& root);

/// For text and for attributes. What XML cannot hold (control characters, bad UTF-8) becomes
/// U+FFFD.
std::string escape_xml(std::string_view text);

}  // namespace adql
