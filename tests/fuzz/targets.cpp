#include "tests/fuzz/targets.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <stdexcept>

#include "adql/compiler/compile.h"
#include "adql/compiler/syntax/documents.h"
#include "adql/compiler/syntax/format.h"
#include "adql/plan/exec_plan.h"
#include "adql/plan/planner.h"
#include "adql/runtime/tables/tables.h"
#include "base/text.h"
#include "compiler/geometry/text_shapes.h"
#include "runtime/io/scratch_folder.h"
#include "runtime/tables/hats/catalogue.h"
#include "schema/moc.h"
#include "schema/tableset.h"

namespace adql::fuzz {
namespace {

void require(bool holds, const std::string& promise) {
  if (!holds) throw std::logic_error("broken: " + promise);
}

/// The tables a, b and c of the seeds. Any other is taken on trust.
const CompileOptions& with_schema() {
  static const CompileOptions options{.catalog = read_tableset_file("tests/fuzz/seeds/tables.xml")};
  return options;
}

/// Those tables here, in a database, and in a service that takes no upload.
const Federation& archives() {
  static const Federation federation = [] {
    Federation made;
    add_replica(made, "", "sqlite::memory:").catalog = with_schema().catalog;
    add_replica(made, "p", "postgresql://p.invalid/sky").catalog = with_schema().catalog;
    add_replica(made, "t", "tap+https://t.invalid/tap").catalog = with_schema().catalog;
    made.archives.back().node.upload_limit = 0;
    return made;
  }();
  return federation;
}

void write_in_each_format(const ExecPlan& plan) {
  for (const auto write : {plan_to_json, plan_to_text, plan_to_svg, plan_to_xml}) write(plan);
}

/// One dialect at a time, since the stages before it are the same for all.
void compile(const Node& tree, std::size_t choice) {
  static const std::vector<std::string> names = dialect_names();
  const bool is_described = choice / names.size() % 4 != 0;
  translate(tree, find_dialect(names[choice % names.size()]),
            is_described ? with_schema() : CompileOptions{});
}

bool names_an_archive(const Node& node) {
  return node.kind == Kind::Archive || std::ranges::any_of(node.children, names_an_archive);
}

bool names_a_file(const XmlElement& archive) {
  return archive.attribute("tableset") || archive.attribute("functions");
}

const std::string& scratch_folder() {
  static const ScratchFolder folder;
  return folder.path();
}

std::string write_scratch(const std::string& name, std::string_view bytes) {
  std::string path = scratch_folder() + "/" + name;
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void try_stored_shape(std::string_view text) {
  const geometry::Frame icrs{geometry::Frame::System::Icrs};
  const std::optional<geometry::Shape> shape = geometry::read_stored_text(text, icrs);
  if (shape) geometry::answer(geometry::Question::BoundsRadius, *shape, *shape);
}

void try_tableset(std::string_view text) {
  const Catalog catalog = parse_tableset(text, "input");
  write_tableset(catalog);
  check("SELECT * FROM a, b WHERE XMATCH(a, b) < 3", {.catalog = catalog});
}

}  // namespace

void try_query(std::string_view text) {
  const Parsed parsed = parse(text, text.size() % 7 == 0 ? Mode::Strict : Mode::Extended);
  for (const Diagnostic& diagnostic : parsed.diagnostics) render(diagnostic, text);
  if (!parsed.tree) return;
  const std::string tidy = to_adql(*parsed.tree, text);
  require(parse(tidy).tree == parsed.tree, "formatting keeps the tree\n" + tidy);
  if (!names_an_archive(*parsed.tree)) return compile(*parsed.tree, text.size());
  const Planning planning = plan(*parsed.tree, archives());
  if (planning.ok()) write_in_each_format(planning.plan);
}

void try_region(std::string_view text) {
  if (text.find('/') < 3) {
    const Moc moc(text);
    require(Moc(moc.to_ascii()).to_ascii() == moc.to_ascii(), "a MOC is read as it was written");
    moc.may_overlap(10, 20, 1);
    return;
  }
  if (text.ends_with('\t')) return try_stored_shape(text);
  static const char* const uses[] = {
      "SELECT id FROM a WHERE REGION(?)",
      "SELECT id FROM a WHERE REGION(?, a)",
      "SELECT AREA(REGION(?)), CENTROID(REGION(?)) FROM a",
      "SELECT INTERSECTS(REGION(?), CIRCLE('GALACTIC', 10, 20, 30)) FROM a",
      "SELECT CONTAINS(BOX(10, 20, 3, 4), REGION(?)), DISTANCE(POINT(1, 2), REGION(?)) FROM a",
      "SELECT CAST(? AS POLYGON), CAST(? AS CIRCLE), CAST(? AS POINT) FROM a",
      "SELECT CONTAINS(POINT(ra, dec), CAST(? AS POLYGON)) FROM a"};
  const std::string literal = "'" + replace_all(std::string(text), "'", "''") + "'";
  check(replace_all(uses[text.size() % std::size(uses)], "?", literal), with_schema());
}

void try_tree_document(std::string_view text) {
  if (!is_document(text)) return;
  const std::optional<Node> tree = parse(text).tree;
  if (!tree) return;
  const auto write = std::array{to_json, to_xml, to_adqlx}[text.size() % 3];
  const std::string written = write(*tree);
  const std::optional<Node> again = parse(written).tree;
  // ADQL/x has one form for some things that ADQL can say in two ways.
  require(write == to_adqlx ? again.has_value() : again == tree, "it reads back\n" + written);
}

void try_plan_document(std::string_view text) {
  const XmlElement root = parse_xml(text, "input");
  if (root.name == "tableset") return try_tableset(text);
  if (root.name == "federation") {
    if (std::ranges::any_of(root.children, names_a_file)) return;
    plan("SELECT * FROM Sky:a WHERE dec > 1", parse_federation(text, "input"));
    return;
  }
  const ExecPlan read = parse_plan(text, "input");
  write_in_each_format(read);
  if (text.size() % 4 == 0) translate(read);
}

void try_table(std::string_view bytes) {
  const ReadOptions options{.warn = [](const Diagnostic&) {}, .most_bytes = 1U << 20U};
  const auto reader = open_table(string_source(std::string(bytes)), "input", options);
  const std::size_t width = reader->table().columns.size();
  if (bytes.size() % 5 == 0 && width > 0) reader->want_only({width - 1});
  Row row;
  while (reader->next(row)) require(row.size() == width, "a row has a cell for each column");
}

void try_moc_file(std::string_view bytes) {
  read_moc_file("m", write_scratch("moc", bytes));
}

void try_catalogue(std::string_view text) {
  const std::size_t end = std::min(text.find('\f'), text.size());
  write_scratch("hats.properties", text.substr(0, end));
  write_scratch("partition_info.csv", text.substr(std::min(end + 1, text.size())));
  hats::find_catalogue(scratch_folder(), {.warn = [](const Diagnostic&) {}});
}

}  // namespace adql::fuzz
