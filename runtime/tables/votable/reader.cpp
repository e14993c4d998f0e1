#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "runtime/tables/formats.h"
#include "runtime/tables/votable/events.h"
#include "runtime/tables/votable/rows.h"
#include "schema/type_names.h"

namespace adql {
namespace votable {
namespace {

struct CoordinateSystem {
  std::string frame;
  std::optional<double> epoch;
};

/// Reads the first table of a document, and then the rest of it, which may disown the table.
class VoTableReader final : public TableReader, XmlListener {
 public:
  explicit VoTableReader(TableBytes input) : input_(std::move(input)), xml_(*this, input_.name) {
    while (!rows_ && !is_exhausted_) feed();
    if (!rows_) throw blame("bad-table"_code, "the VOTable holds no table");
  }

  const Table& table() const override { return table_; }
  bool truncated() const override { return is_truncated_; }

  void want_only(const std::vector<std::size_t>& columns) override {
    const std::vector<char> wanted = wanted_flags(columns, table_.columns.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) rows_->fields()[i].wanted = wanted[i] != 0;
  }

  bool next(Row& row) override {
    while (!rows_->take(row)) {
      if (is_exhausted_) return check_ending();
      feed();
    }
    return true;
  }

 private:
  enum class Stage { Before, Fields, Rows, After };

  Error blame(Code code, std::string message, std::string hint = {}) const {
    return Error::in_file(code, input_.name, xml_.line(), std::move(message), std::move(hint));
  }

  void feed() {
    std::string_view bytes(block_.data(), input_.bytes->read(block_.data(), block_.size()));
    is_exhausted_ = bytes.empty();
    if (!has_begun_ && !is_exhausted_) {  // XML allows nothing before its declaration.
      bytes.remove_prefix(std::min(bytes.find('<'), bytes.size()));
      has_begun_ = !bytes.empty();
      if (!has_begun_) return;
    }
    xml_.feed(bytes);
  }

  bool check_ending() const {
    rows_->check_whole();
    if (!is_truncated_ || input_.options.allow_truncated) return false;
    throw Error::in_file(
        "truncated-table"_code, input_.name, 0,
        "the VOTable is marked OVERFLOW: its service left rows out",
        "fetch it again with a higher MAXREC, or accept it with --allow-truncated");
  }

  void start(std::string_view name, std::vector<XmlAttribute> attributes) override {
    text_.clear();
    keeps_text_ = name == "TD" ? stage_ == Stage::Rows : name == "INFO" || name == "DESCRIPTION";
    if (name == "TD" || name == "TR") return;
    if (open_.empty() && name != "VOTABLE") {
      throw blame("unknown-table-format"_code,
                  fmt::format("the document is <{}>, not a VOTable", name));
    }
    if (open_.size() > 200) throw blame("bad-table"_code, "the XML is nested too deeply");
    open_.push_back({.name = std::string(name), .attributes = std::move(attributes)});
    start_element(open_.back());
  }

  void start_element(const XmlElement& element) {
    const std::string& name = element.name;
    if (name == "COOSYS") {
      // VOTable 1.1 made eq_FK5 the default.
      const std::string system = element.attribute("system") ? element.get("system") : "eq_FK5";
      systems_[element.get("ID")] = {frame_of_system(system, element.get("equinox")),
                                     parse_year(element.get("epoch"))};
    } else if (name == "TABLE" && stage_ == Stage::Before && !is_in_metadata()) {
      stage_ = Stage::Fields;
      table_.name = element.get("name");
    } else if (name == "DATA" && stage_ == Stage::After && !is_in_metadata()) {
      input_.warn("several-tables"_code, xml_.line(), "only the file's first table is read");
    } else if (stage_ == Stage::Fields) {
      if (name == "FIELD") add_field(element);
      if (name == "VALUES" && parent() == "FIELD") set_null(element.get("null"));
      if (name == "DATA") begin_rows();
    } else if (stage_ == Stage::Rows && name == "STREAM") {
      if (parent() == "FITS" || element.attribute("href") || element.get("encoding") != "base64") {
        throw blame("unknown-table-format"_code,
                    "only TABLEDATA, and BINARY or BINARY2 as inline base64, can be read");
      }
      is_in_stream_ = true;
      has_null_flags_ = parent() == "BINARY2";
    }
  }

  void text(std::string_view piece) override {
    if (is_in_stream_) return rows_->add_base64(piece, has_null_flags_);
    if (!keeps_text_) return;
    text_ += piece;
    if (text_.size() > most_row_bytes) {
      throw blame("bad-row"_code,
                  fmt::format("a cell is longer than {} MB", most_row_bytes >> 20U));
    }
  }

  void end(std::string_view name) override {
    keeps_text_ = is_in_stream_ = false;
    if (name == "TD" || name == "TR") {
      if (stage_ == Stage::Rows) name == "TD" ? rows_->add_cell(text_) : rows_->end_row();
      return;
    }
    if (name == "INFO") note_status(open_.back());
    if (name == "DESCRIPTION" && stage_ == Stage::Fields) {
      if (parent() == "FIELD") fields_.back().column.description = trim(text_);
      if (parent() == "TABLE") table_.description = trim(text_);
    }
    if (name == "TABLE" && stage_ == Stage::Fields) begin_rows();
    if (name == "TABLE" && stage_ == Stage::Rows) stage_ = Stage::After;
    open_.pop_back();
  }

  std::string_view parent() const {
    return open_.size() < 2 ? "" : std::string_view(open_[open_.size() - 2].name);
  }

  bool is_in_metadata() const {
    return std::ranges::any_of(open_, [](const XmlElement& element) {
      return element.name == "RESOURCE" && element.get("type") == "meta";
    });
  }

  /// DALI's QUERY_STATUS, and the older habits of cone searches and VizieR.
  void note_status(const XmlElement& info) {
    const std::string name = to_upper(info.get("name"));
    const std::string value = info.get("value");
    const std::string status = name == "QUERY_STATUS" ? to_upper(value) : "";
    is_truncated_ |= status == "OVERFLOW" || (name == "WARNING" && value.starts_with("truncated"));
    if (status != "ERROR" && name != "ERROR") return;
    const std::string_view cause = trim(name == "ERROR" && !trim(value).empty() ? value : text_);
    throw blame("error-votable"_code,
                fmt::format("the VOTable reports an error: {}", cause.substr(0, 2000)));
  }

  void add_field(const XmlElement& element) {
    const VotableType type{element.get("datatype"), element.get("arraysize"), element.get("xtype")};
    Field field{.column = {.name = element.get(element.attribute("name") ? "name" : "ID"),
                           .unit = element.get("unit"),
                           .ucd = element.get("ucd")},
                .ref = element.get("ref")};
    const auto shape = cell_shape(type.datatype, type.arraysize);
    if (!shape) {
      throw blame("bad-table"_code,
                  fmt::format("field {} has datatype '{}' and arraysize '{}', which VOTable lacks",
                              field.column.name, type.datatype, type.arraysize));
    }
    field.shape = *shape;
    set_votable_type(field.column, type);
    // A shape in text is STC-S, which may be of any kind.
    if (is_geometry(field.column.type) && shape->is_text()) field.column.type = Type::Region;
    if (input_.options.columns.empty()) field.notation = adopt_sexagesimal_unit(field.column);
    fields_.push_back(std::move(field));
  }

  void set_null(const std::string& text) {
    Value null;
    if (!fields_.empty() && decode_text(fields_.back(), text, null)) fields_.back().null = null;
  }

  void begin_rows() {
    if (fields_.empty()) throw blame("bad-table"_code, "the table has no fields");
    stage_ = Stage::Rows;
    describe_table();
    rows_ = std::make_unique<RowDecoder>(
        std::move(fields_),
        [this](Code code, std::string message) { return blame(code, std::move(message)); });
  }

  void describe_table() {
    bool is_referred_to = false;
    for (Field& field : fields_) {
      if (const auto found = systems_.find(field.ref);
          !field.ref.empty() && found != systems_.end()) {
        field.column.frame = found->second.frame;
        is_referred_to = true;
      }
      table_.columns.push_back(field.column);
    }
    // A lone equatorial system that no field refers to is meant for the position.
    CoordinateSystem system;
    if (systems_.size() == 1 && !is_referred_to) system = systems_.begin()->second;
    const bool is_equatorial = system.frame != "GALACTIC" && !system.frame.starts_with("ECLIPTIC");
    locate_table(table_, is_equatorial ? system.frame : "");

    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const auto found = systems_.find(fields_[i].ref);
      if (table_.columns[i].name == table_.match.lon && found != systems_.end())
        system = found->second;
    }
    if (system.epoch && !table_.match.lon.empty() && table_.match.epoch_column.empty()) {
      table_.match.epoch = system.epoch;
      table_.match.origins["epoch"] = "COOSYS";
    }
  }

  TableBytes input_;
  XmlStream xml_;
  std::string block_ = std::string(std::size_t{1} << 16U, 0);
  bool has_begun_ = false;
  bool is_exhausted_ = false;

  Stage stage_ = Stage::Before;
  std::vector<XmlElement> open_;  ///< Rows and cells aside.
  std::string text_;
  bool keeps_text_ = false;
  bool is_in_stream_ = false;
  bool has_null_flags_ = false;
  bool is_truncated_ = false;

  std::map<std::string, CoordinateSystem> systems_;
  std::vector<Field> fields_;
  Table table_;
  std::unique_ptr<RowDecoder> rows_;
};

}  // namespace
}  // namespace votable

std::unique_ptr<TableReader> read_votable(TableBytes input) {
  return std::make_unique<votable::VoTableReader>(std::move(input));
}

}  // namespace adql
