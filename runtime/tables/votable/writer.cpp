#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "runtime/tables/common/encoding_sink.h"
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

/// A document as far as the DATA of its table.
class Header {
 public:
  Header(const Table& table, bool binary) : binary_(binary) {
    std::string fields;
    for (const Column& column : table.columns) fields += add_field(column, table.match);
    text_ =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<VOTABLE version=\"1.4\" xmlns=\"http://www.ivoa.net/xml/VOTable/v1.3\">\n"
        "<RESOURCE type=\"results\">\n<INFO name=\"QUERY_STATUS\" value=\"OK\"/>\n";
    for (std::size_t i = 0; i < systems_.size(); ++i) {
      text_ += fmt::format("<COOSYS ID=\"coosys-{}\" {}/>\n", i + 1, systems_[i]);
    }
    text_ += fmt::format("<TABLE{}>{}\n{}", attribute("name", table.name),
                         description(table.description), fields);
  }

  const std::string& text() const { return text_; }
  const std::vector<Field>& fields() const { return fields_; }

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

  bool binary_;
  std::vector<Field> fields_;
  std::vector<std::string> systems_;
  std::string text_;
};

std::string ending(std::string_view status) {
  return fmt::format("</TABLE>\n{}</RESOURCE>\n</VOTABLE>\n", status);
}

void encode_text_row(const std::vector<Field>& fields, const Row& row, std::string& out) {
  out += "<TR>";
  for (std::size_t i = 0; i < fields.size(); ++i) {
    out += "<TD>";
    encode_text(fields[i], row[i], out);
    out += "</TD>";
  }
  out += "</TR>\n";
}

void encode_binary_row(const std::vector<Field>& fields, const Row& row, std::string& out) {
  const std::size_t flags = out.size();
  out.append(size_in_bytes(Primitive::Bit, fields.size()), 0);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    char& flag = out[flags + i / 8];
    if (is_missing(row[i])) flag = static_cast<char>(flag | (0x80 >> (i % 8)));
    encode_binary(fields[i], row[i], out);
  }
}

/// Takes the bytes of the rows, and writes the whole document. Nothing is written before the first
/// bytes come, so a query that fails at once leaves no header on a terminal.
class DocumentSink final : public ByteSink {
 public:
  /// `status` is read at the end.
  DocumentSink(std::unique_ptr<ByteSink> sink, std::string header, bool binary,
               const std::string& status)
      : sink_(std::move(sink)), binary_(binary), status_(status), text_(std::move(header)) {
    text_ += binary ? "<DATA><BINARY2><STREAM encoding=\"base64\">\n" : "<DATA><TABLEDATA>\n";
  }

  void write(std::string_view bytes) override {
    (binary_ ? bytes_ : text_) += bytes;
    encode_base64(bytes_, text_, false);
    sink_->write(text_);
    text_.clear();
  }

  void close() override {
    encode_base64(bytes_, text_, true);
    sink_->write(fmt::format("{}{}</DATA>\n{}", text_,
                             binary_ ? "</STREAM></BINARY2>" : "</TABLEDATA>", ending(status_)));
    sink_->close();
  }

 private:
  std::unique_ptr<ByteSink> sink_;
  bool binary_;
  const std::string& status_;
  std::string text_;
  std::string bytes_;  ///< Not yet in base64.
};

class VoTableWriter final : public TableWriter {
 public:
  VoTableWriter(std::unique_ptr<ByteSink> sink, const Header& header, bool binary,
                const Resources& resources)
      : rows_(std::make_unique<DocumentSink>(std::move(sink), header.text(), binary, status_),
              std::bind_front(binary ? encode_binary_row : encode_text_row, header.fields()),
              resources) {}

  void write(const Row& row) override { rows_.write(row); }
  void write_batch(const Batch& batch) override { rows_.write_batch(batch); }

  void mark_truncated() override { status_ = "<INFO name=\"QUERY_STATUS\" value=\"OVERFLOW\"/>\n"; }

  bool finish_with_error(std::string_view message) override {
    status_ =
        fmt::format("<INFO name=\"QUERY_STATUS\" value=\"ERROR\">{}</INFO>\n", escape_xml(message));
    finish();
    return true;
  }

  void finish() override { rows_.close(); }

 private:
  std::string status_;
  EncodingSink rows_;
};

}  // namespace
}  // namespace votable

std::unique_ptr<TableWriter> write_votable(std::unique_ptr<ByteSink> sink, const Table& table,
                                           bool binary, const Resources& resources) {
  return std::make_unique<votable::VoTableWriter>(std::move(sink), votable::Header(table, binary),
                                                  binary, resources);
}

std::string votable_with_no_data(const Table& table) {
  return votable::Header(table, false).text() + votable::ending("");
}

}  // namespace adql
