#include <libxml/parser.h>

#include <limits>
#include <mutex>

#include "base/text.h"
#include "schema/xml/xml.h"

namespace adql {
namespace {

/// The first thing that went wrong, since the later ones follow from it.
struct XmlFault {
  std::string message;
  int line = 0;
};

void record_fault(void* parser, std::string_view message, int line) {
  auto* fault = static_cast<XmlFault*>(static_cast<xmlParserCtxt*>(parser)->_private);
  if (fault->message.empty()) *fault = {std::string(message.substr(0, message.find('\n'))), line};
}

void refuse_entity(void* context, const xmlChar*, int, const xmlChar*, const xmlChar*, xmlChar*) {
  auto* parser = static_cast<xmlParserCtxt*>(context);
  record_fault(parser, "entity declarations are not allowed", parser->input->line);
  xmlStopParser(parser);
}

std::string from_libxml(const xmlChar* text) {
  return text ? reinterpret_cast<const char*>(text) : "";
}

std::string text_among(const xmlNode* node) {
  std::string text;
  for (; node; node = node->next) {
    if (node->type == XML_TEXT_NODE) text += from_libxml(node->content);
  }
  return text;
}

XmlElement copy_element(const xmlNode& node, const std::shared_ptr<const std::string>& file) {
  XmlElement element{.name = from_libxml(node.name), .text = text_among(node.children)};
  element.uri = from_libxml(node.ns ? node.ns->href : nullptr);
  element.file = file;
  element.line = static_cast<std::size_t>(xmlGetLineNo(&node));
  for (const xmlAttr* attribute = node.properties; attribute; attribute = attribute->next) {
    element.attributes.push_back({from_libxml(attribute->name), text_among(attribute->children),
                                  from_libxml(attribute->ns ? attribute->ns->href : nullptr)});
  }
  for (const xmlNode* child = node.children; child; child = child->next) {
    if (child->type == XML_ELEMENT_NODE) element.children.push_back(copy_element(*child, file));
  }
  if (!element.children.empty() && trim(element.text).empty()) element.text.clear();
  return element;
}

}  // namespace

XmlElement parse_xml(std::string_view text, const std::string& file) {
  static std::once_flag started;
  std::call_once(started, xmlInitParser);
  if (trim(text).empty()) throw Error::in_file("xml-syntax"_code, file, 0, "the document is empty");
  if (text.size() > std::numeric_limits<int>::max()) {
    throw Error::in_file("xml-syntax"_code, file, 0, "the document is larger than 2 GB");
  }

  const std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser(xmlNewParserCtxt(),
                                                                            xmlFreeParserCtxt);
  XmlFault fault;
  parser->_private = &fault;
  parser->sax->entityDecl = refuse_entity;
  parser->sax->serror = [](void* context, auto* error) {
    if (error->level >= XML_ERR_ERROR) record_fault(context, error->message, error->line);
  };
  const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
      xmlCtxtReadMemory(parser.get(), text.data(), static_cast<int>(text.size()), nullptr, nullptr,
                        XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_BIG_LINES),
      xmlFreeDoc);
  if (!document || !fault.message.empty()) {
    throw Error::in_file("xml-syntax"_code, file, static_cast<std::size_t>(fault.line),
                         "not well-formed XML: " + fault.message,
                         fault.message.starts_with("EntityRef") ? "write & as &amp;" : "");
  }
  return copy_element(*xmlDocGetRootElement(document.get()), std::make_shared<std::string>(file));
}

}  // namespace adql
