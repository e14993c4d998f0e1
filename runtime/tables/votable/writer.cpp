#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "runtime/tables/common/frames.h"
#include "runtime/tables/votable/base64.h"
#include "runtime/tables/votable/fields.h"
#include "runtime/tables/votable/votable.h"
#include "schema/xml/xml.h"

namespace adql {
namespace votable {
namespace {

std::string attribute(std::string_view name, std::string_view value) {
  return value.empty() ? "" : fmt::format(" {}=\"{}\"", name, escape_xml(value));
}

std::string description(std::string_view text) {
  return text.empty() ? "" : fmt::format("<DESCRIPTION>{}</DESCRIPTION>", escape_xml(text));
}

/// The schema allows only these characters.
std::string valid_ucd(std::string ucd) {
  std::erase_if(ucd, [](unsigned char c) {
    return std::isalnum(c) == 0 &&
           std::string_view("_.:;-").find(static_cast<char>(c)) == std::string_view::npos;
  });
  return ucd;
}

/// The attributes of the column's COOSYS; empty if it needs none.
std::string system_of_column(const Column& column, const MatchMetadata& match) {
  const bool is_position = column.name == match.lon || column.name == match.lat;
  std::string system =
      system_of_frame(column.frame.empty() && is_position ? match.frame : column.frame);
  if (!system.empty() && is_position && match.epoch)
    system += fmt::format(" epoch=\"J{}\"", *match.epoch);
  return system;
}

class VoTableWriter final : public TableWriter {
 public:
  VoTableWriter(std::unique_ptr<ByteSink> sink, const Table& table, bool binary)
      : out_(std::move(sink)), binary_(binary) {
    std::string fields;
    for (const Column& column : table.columns) fields += add_field(column, table.match);
    std::string& out = out_.buffer();
    out +=
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<VOTABLE version=\"1.4\" xmlns=\"http://www.ivoa.net/xml/VOTable/v1.3\">\n"
        "<RESOURCE type=\"results\">\n<INFO name=\"QUERY_STATUS\" value=\"OK\"/>\n";
    for (std::size_t i = 0; i < systems_.size(); ++i) {
      out += fmt::format("<COOSYS ID=\"coosys-{}\" {}/>\n", i + 1, systems_[i]);
    }
    out += fmt::format("<TABLE{}>{}\n{}<DATA>{}\n", attribute("name", table.name),
                       description(table.description), fields,
                       binary_ ? "<BINARY2><STREAM encoding=\"base64\">" : "<TABLEDATA>");
  }

  void write(const Row& row) override {
    // The row is made whole first, so that an error can still end the document properly.
    row_.clear();
    if (binary_) {
      encode_binary_row(row);
      bytes_ += row_;
      if (bytes_.size() >= 4096) encode_base64(bytes_, out_.buffer(), false);
    } else {
      encode_text_row(row);
      out_.buffer() += row_;
    }
    out_.flush_if_full();
  }

  void mark_truncated() override { status_ = "<INFO name=\"QUERY_STATUS\" value=\"OVERFLOW\"/>\n"; }

  bool finish_with_error(std::string_view message) override {
    status_ =
        fmt::format("<INFO name=\"QUERY_STATUS\" value=\"ERROR\">{}</INFO>\n", escape_xml(message));
    finish();
    return true;
  }

  void finish() override {
    encode_base64(bytes_, out_.buffer(), true);
    out_.buffer() += fmt::format("{}</DATA>\n</TABLE>\n{}</RESOURCE>\n</VOTABLE>\n",
                                 binary_ ? "</STREAM></BINARY2>" : "</TABLEDATA>", status_);
    out_.close();
  }

 private:
  /// Returns its FIELD element.
  std::string add_field(const Column& column, const MatchMetadata& match) {
    VotableType type = stored_type(column);
    // In binary, char holds only ASCII, and the header is written before any text is seen.
    if (binary_ && type.datatype == "char" && type.xtype.empty()) type.datatype = "unicodeChar";
    // Readers disagree about what the length of such an array counts, but not if it is flat.
    if (binary_ && type.arraysize.ends_with('*')) type.arraysize = "*";
    const CellShape shape = cell_shape(type.datatype, type.arraysize).value_or(CellShape{});
    fields_.push_back({.column = column, .shape = shape, .null = null_element(shape)});
    std::string null;
    append_cell(null, fields_.back().null, Type::BigInt);
    if (!null.empty()) null = fmt::format("<VALUES{}/>", attribute("null", null));
    return fmt::format("<FIELD name=\"{}\" datatype=\"{}\"{}{}{}{}{}>{}</FIELD>\n",
                       escape_xml(column.name), type.datatype,
                       attribute("arraysize", type.arraysize), attribute("xtype", type.xtype),
                       attribute("unit", column.unit), attribute("ucd", valid_ucd(column.ucd)),
                       attribute("ref", system_id(system_of_column(column, match))),
                       description(column.description) + null);
  }

  std::string system_id(const std::string& system) {
    if (system.empty()) return {};
    if (std::ranges::count(systems_, system) == 0) systems_.push_back(system);
    return fmt::format("coosys-{}", std::ranges::find(systems_, system) - systems_.begin() + 1);
  }

  void encode_text_row(const Row& row) {
    row_ += "<TR>";
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      row_ += "<TD>";
      encode_text(fields_[i], row[i], row_);
      row_ += "</TD>";
    }
    row_ += "</TR>\n";
  }

  void encode_binary_row(const Row& row) {
    row_.resize(size_in_bytes(Primitive::Bit, fields_.size()));
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (is_missing(row[i])) row_[i / 8] = static_cast<char>(row_[i / 8] | (0x80 >> (i % 8)));
      encode_binary(fields_[i], row[i], row_);
    }
  }

  BufferedSink out_;
  bool binary_;
  std::vector<Field> fields_;
  std::vector<std::string> systems_;
  std::string row_;
  std::string bytes_;  ///< Not yet in base64.
  std::string status_;
};

}  // namespace
}  // namespace votable

std::unique_ptr<TableWriter> write_votable(std::unique_ptr<ByteSink> sink, const Table& table,
                                           bool binary) {
  return std::make_unique<votable::VoTableWriter>(std::move(sink), table, binary);
}

}  // namespace adql
