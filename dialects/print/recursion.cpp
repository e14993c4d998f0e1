// A recursive definition is a recursive WITH query or, where the engine's cannot drop repeated
// rows, a loop.

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/print/printer.h"

namespace adql::bound {

std::string Printer::recursive_statement(const Definition& definition, const Names& names,
                                         std::string_view create) {
  const std::string itself = dialect_.quote(claim_table_name("reached"));
  recursion_ = {definition.id, itself};
  opened_.clear();
  listed_.clear();
  out_ << create;
  out_.new_line();
  out_ << "WITH RECURSIVE " << itself << " AS ";
  bracketed(*definition.query, {.names = &names});
  out_.new_line();
  out_ << "SELECT * FROM " << itself;
  recursion_.reset();
  return out_.take();
}

void Printer::add_loop(const Definition& definition, const Names& names) {
  // Each turn extends only the rows that the turn before found.
  const std::string& table = definitions_.at(definition.id);
  const std::string pending = new_temporary_table("pending");
  const std::string found = new_temporary_table("found");
  statements_.setup.push_back(fmt::format("SELECT * INTO {} FROM {}", pending, table));
  statements_.setup.push_back(fmt::format("SELECT * INTO {} FROM {} WHERE 1 = 0", found, table));

  Names same;
  for (const std::string& name : names)
    same.push_back(fmt::format("earlier.{0} = later.{0}", dialect_.quote(name)));
  const auto line = [&](const std::string& text) {
    out_.new_line();
    out_ << text;
  };
  out_ << "WHILE EXISTS (SELECT 1 FROM " << pending << ") BEGIN";
  {
    const SqlWriter::Indent indent(out_);
    line(fmt::format("INSERT INTO {} SELECT DISTINCT * FROM ", found));
    recursion_ = {definition.id, pending};
    bracketed(*definition.query->operands.back(), {.names = &names});
    recursion_.reset();
    out_ << fmt::format(" AS later WHERE NOT EXISTS (SELECT 1 FROM {} AS earlier WHERE {})", table,
                        adql::join(same, " AND "));
    line(fmt::format("DELETE FROM {}", pending));
    line(fmt::format("INSERT INTO {} SELECT * FROM {}", pending, found));
    line(fmt::format("INSERT INTO {} SELECT * FROM {}", table, found));
    line(fmt::format("DELETE FROM {}", found));
  }
  line("END");
  statements_.setup.push_back(out_.take());
}

}  // namespace adql::bound
