#include <fmt/core.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>

#include <memory>

#include "adql/compiler/syntax/search.h"
#include "base/stack.h"
#include "compiler/syntax/documents/vocabulary.h"

namespace adql {
namespace {

template <typename T, void (*release)(T*)>
using Owned = std::unique_ptr<T, decltype([](T* object) { release(object); })>;

const xmlChar* xml_chars(const std::string& text) {
  return reinterpret_cast<const xmlChar*>(text.c_str());
}

std::string take_string(xmlChar* text) {
  std::string copy = text == nullptr ? "" : reinterpret_cast<const char*>(text);
  xmlFree(text);
  return copy;
}

/// Each element points back at its node.
xmlNode* dom_element(xmlDoc* document, const Node& node) {
  xmlNode* element = nullptr;
  {
    const XmlElement bare = documents::bare_element(node);
    element = xmlNewDocRawNode(document, nullptr, xml_chars(bare.name),
                               bare.text.empty() ? nullptr : xml_chars(bare.text));
    for (const XmlAttribute& attribute : bare.attributes) {
      xmlNewProp(element, xml_chars(attribute.name), xml_chars(attribute.value));
    }
  }
  element->_private = const_cast<Node*>(&node);
  for (const Node& child : node.children) xmlAddChild(element, dom_element(document, child));
  return element;
}

/// Keeps libxml2 from printing on this thread, as it does for an unknown function.
class QuietLibxml {
 public:
  QuietLibxml() { xmlSetGenericErrorFunc(nullptr, ignore); }
  ~QuietLibxml() { xmlSetGenericErrorFunc(context_, handler_); }
  QuietLibxml(const QuietLibxml&) = delete;
  QuietLibxml& operator=(const QuietLibxml&) = delete;

 private:
  static void ignore(void* /*context*/, const char* /*format*/, ...) {}

  xmlGenericErrorFunc handler_ = xmlGenericError;
  void* context_ = xmlGenericErrorContext;
};

XpathHit hit_at(xmlNode* found, const Node& root) {
  if (found->type == XML_ELEMENT_NODE) return {static_cast<const Node*>(found->_private), {}};
  if (found->type == XML_DOCUMENT_NODE) return {&root, {}};
  const bool has_parent = found->type != XML_NAMESPACE_DECL;
  return {has_parent ? static_cast<const Node*>(found->parent->_private) : nullptr,
          take_string(xmlXPathCastNodeToString(found))};
}

}  // namespace

std::vector<XpathHit> find_xpath(const Node& root, const std::string& xpath) {
  if (stack_is_short()) return on_large_stack([&] { return find_xpath(root, xpath); });
  [[maybe_unused]] static const bool initialised = (xmlInitParser(), true);
  const QuietLibxml quiet;
  const Owned<xmlDoc, xmlFreeDoc> document(xmlNewDoc(nullptr));
  xmlDocSetRootElement(document.get(), dom_element(document.get(), root));
  xmlXPathOrderDocElems(document.get());
  const Owned<xmlXPathContext, xmlXPathFreeContext> context(xmlXPathNewContext(document.get()));
  context->node = reinterpret_cast<xmlNode*>(document.get());
  const Owned<xmlXPathObject, xmlXPathFreeObject> result(
      xmlXPathEval(xml_chars(xpath), context.get()));
  if (!result) {
    throw Error("bad-xpath"_code, fmt::format("{} is not valid XPath 1.0", xpath),
                "for example: //xmatch, //function[@name='circle'] or //table/name");
  }
  if (result->type != XPATH_NODESET)
    return {{nullptr, take_string(xmlXPathCastToString(result.get()))}};
  std::vector<XpathHit> hits;
  const int count = xmlXPathNodeSetGetLength(result->nodesetval);
  hits.reserve(count);
  for (int i = 0; i < count; ++i) {
    hits.push_back(hit_at(result->nodesetval->nodeTab[i], root));
  }
  return hits;
}

}  // namespace adql
