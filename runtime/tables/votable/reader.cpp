#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/common/frames.h"
#include "runtime/tables/votable/events.h"
#include "runtime/tables/votable/rows.h"
#include "runtime/tables/votable/votable.h"
#include "schema/type_names.h"

namespace adql {
namespace votable {
namespace {

struct CoordinateSystem {
  std::string frame;
  std::optional<double> epoch;
};

std::string name_of(const XmlElement& element) {
  return element.get(element.attribute("name") ? "name" : "ID");
}

/// Reads one table of a document, and then the rest, where a service may report a failure.
class VoTableReader final : public TableReader, XmlListener {
 public:
  explicit VoTableReader(TableBytes input) : input_(std::move(input)), xml_(*this, input_.name) {
    while (!rows_ && !is_exhausted_) feed();
    if (!rows_ && !error_parameter_.empty()) fail_as_reported(error_parameter_);
    if (!rows_ && !passed_over_.empty()) input_.refuse_part(passed_over_);
    if (!rows_) throw error_here("bad-table"_code, "the VOTable holds no table");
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
  /// A table with no DATA is empty, unless the next one refers to it for its fields.
  enum class Stage { Before, Fields, NoData, Rows, After };

  Error error_here(Code code, std::string message, std::string hint = {}) const {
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
    if (is_truncated_) input_.refuse_truncated();
    return false;
  }

  void comment(std::string_view text) override {
    is_from_astropy_ |= trim(text).starts_with("Produced with astropy.io.votable");
  }

  void start(std::string_view name, std::vector<XmlAttribute> attributes) override {
    text_.clear();
    keeps_text_ = name == "TD" ? stage_ == Stage::Rows : name == "INFO" || name == "DESCRIPTION";
    for (const XmlAttribute& attribute : attributes) {
      if (name == "TD" && attribute.name == "encoding" && attribute.value != "none") {
        refuse_serialisation();
      }
    }
    if (name == "TD" || name == "TR") return;
    if (open_.empty() && name != "VOTABLE") {
      throw error_here("unknown-table-format"_code,
                       fmt::format("the document is <{}>, not a VOTable", name));
    }
    if (open_.size() > 200) throw error_here("bad-table"_code, "the XML is nested too deeply");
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
    } else if (name == "FIELDref" && parent() == "COOSYS") {
      systems_of_fields_[element.get("ref")] = open_[open_.size() - 2].get("ID");
    } else if (name == "PARAM" && stage_ == Stage::Before && element.get("name") == "Error") {
      error_parameter_ = element.get("value");
    } else if (name == "TABLE" && !is_in_metadata()) {
      start_table(element);
    } else if (name == "DATA" && stage_ == Stage::After && !is_in_metadata()) {
      input_.report_other_table(xml_.line(), later_names_ == names_);
    } else if (name == "FIELD" && stage_ == Stage::After) {
      later_names_.push_back(name_of(element));
    } else if (name == "VALUES" && stage_ <= Stage::Fields) {
      add_values(element);
    } else if (stage_ == Stage::Fields) {
      if (name == "FIELD") add_field(element);
      if (name == "DATA") begin_rows(Stage::Rows);
    } else if (stage_ == Stage::Rows) {
      start_data(element);
    }
  }

  void start_table(const XmlElement& table) {
    const bool shares_fields = !table_id_.empty() && table.get("ref") == table_id_;
    later_names_ = shares_fields ? names_ : std::vector<std::string>();
    const std::size_t number = passed_over_.size() + 1;
    if (stage_ == Stage::Before && !input_.is_chosen(number, name_of(table))) {
      passed_over_.emplace_back(trim(fmt::format("#{} {}", number, name_of(table))));
    } else if (stage_ == Stage::Before) {
      stage_ = Stage::Fields;
      table_.name = table.get("name");
      table_id_ = table.get("ID");
    } else if (stage_ == Stage::NoData && shares_fields) {
      stage_ = Stage::Fields;
    } else if (stage_ == Stage::NoData) {
      begin_rows(Stage::After);
    }
  }

  void start_data(const XmlElement& element) {
    const std::string& name = element.name;
    if (name == "STREAM") {
      if (element.attribute("href") || element.get("encoding") != "base64") refuse_serialisation();
      is_in_stream_ = true;
      has_null_flags_ = parent() == "BINARY2";
    } else if (parent() == "DATA" && name != "TABLEDATA" && name != "BINARY" && name != "BINARY2" &&
               name != "INFO") {
      refuse_serialisation();
    }
  }

  [[noreturn]] void refuse_serialisation() const {
    throw error_here("unknown-table-format"_code,
                     "only plain TABLEDATA, and BINARY or BINARY2 as inline base64, can be read");
  }

  void text(std::string_view piece) override {
    if (is_in_stream_) return rows_->add_base64(piece, has_null_flags_);
    if (!keeps_text_) return;
    text_ += piece;
    if (text_.size() > most_row_bytes) {
      throw error_here("bad-row"_code,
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
      if (parent() == "FIELD" && !fields_.empty()) fields_.back().column.description = trim(text_);
      if (parent() == "TABLE") table_.description = trim(text_);
    }
    if (name == "TABLE" && stage_ == Stage::Fields) {
      stage_ = fields_.empty() ? Stage::Before : Stage::NoData;
    }
    if (name == "VOTABLE" && stage_ == Stage::NoData) begin_rows(Stage::After);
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
    const std::string name = to_upper(name_of(info));
    const std::string value = info.get("value");
    const std::string status = name == "QUERY_STATUS" ? to_upper(value) : "";
    is_truncated_ |= status == "OVERFLOW" || (name == "WARNING" && value.starts_with("truncated"));
    if (status != "ERROR" && name != "ERROR") return;
    fail_as_reported(trim(name == "ERROR" && !trim(value).empty() ? value : text_));
  }

  [[noreturn]] void fail_as_reported(std::string_view cause) const {
    throw error_here("error-votable"_code,
                     fmt::format("the VOTable reports an error: {}", cause.substr(0, 2000)));
  }

  void add_field(const XmlElement& element) {
    const VotableType type{element.get("datatype"), element.get("arraysize"), element.get("xtype")};
    Field field{.column = {.name = name_of(element),
                           .unit = element.get("unit"),
                           .ucd = element.get("ucd")},
                .id = element.get("ID"),
                .ref = element.get("ref")};
    const auto shape = cell_shape(type.datatype, type.arraysize);
    if (!shape) {
      throw error_here(
          "bad-table"_code,
          fmt::format("field {} has datatype '{}' and arraysize '{}', which VOTable lacks",
                      field.column.name, type.datatype, type.arraysize));
    }
    field.shape = *shape;
    // The standard counts an array's numbers, as STIL does. astropy counts steps of its last axis.
    field.length_unit = is_from_astropy_ ? shape->count : shape->is_complex ? 2 : 1;
    set_votable_type(field.column, type);
    // A shape in text is STC-S, which may be of any kind.
    if (is_geometry(field.column.type) && shape->is_text()) field.column.type = Type::Region;
    if (input_.options.columns.empty())
      field.notation = adopt_sexagesimal_unit(field.column, type.xtype);
    names_.push_back(field.column.name);
    fields_.push_back(std::move(field));
  }

  void add_values(const XmlElement& values) {
    const std::string null =
        values.attribute("ref") ? nulls_[values.get("ref")] : values.get("null");
    if (values.attribute("ID")) nulls_[values.get("ID")] = null;
    if (stage_ == Stage::Fields && parent() == "FIELD" && !fields_.empty()) {
      fields_.back().null = decode_null(fields_.back(), null);
    }
  }

  void begin_rows(Stage stage) {
    if (fields_.empty()) throw error_here("bad-table"_code, "the table has no fields");
    stage_ = stage;
    describe_table();
    rows_ = std::make_unique<RowDecoder>(
        std::move(fields_),
        [this](Code code, std::string message) { return error_here(code, std::move(message)); });
  }

  void describe_table() {
    bool is_referred_to = false;
    for (Field& field : fields_) {
      if (!field.id.empty() && systems_of_fields_.contains(field.id)) {
        field.ref = systems_of_fields_[field.id];
      }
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

    bool has_position = false;
    for (const Field& field : fields_) {
      const bool is_text = table_.match.lon.empty() && field.column.type == Type::Text;
      if (is_text ? !angle_heading(field.column).is_coordinate
                  : table_.match.lon.empty() || field.column.name != table_.match.lon)
        continue;
      has_position = true;
      if (systems_.contains(field.ref)) system = systems_[field.ref];
    }
    if (system.epoch && has_position && table_.match.epoch_column.empty()) {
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
  bool is_from_astropy_ = false;
  std::string error_parameter_;  ///< How some cone searches fail.

  std::map<std::string, CoordinateSystem> systems_;
  std::map<std::string, std::string> systems_of_fields_;  ///< By their IDs.
  std::map<std::string, std::string> nulls_;              ///< By the ID of their VALUES.
  std::vector<std::string> passed_over_;                  ///< The tables before the chosen one.
  std::string table_id_;
  std::vector<std::string> names_;        ///< Of the first table's fields.
  std::vector<std::string> later_names_;  ///< Of those of the latest table after it.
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
