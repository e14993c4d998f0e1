#include "runtime/match/query.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "adql/base/diagnostic.h"
#include "base/text.h"
#include "schema/units.h"

namespace adql::two_tables {
namespace {

/// Which rows a join keeps.
struct JoinMode {
  const char* name;
  bool pairs, lone_firsts, lone_seconds;
};

constexpr std::array join_table{
    JoinMode{"1and2", true, false, false}, JoinMode{"all1", true, true, false},
    JoinMode{"all2", true, false, true},   JoinMode{"1or2", true, true, true},
    JoinMode{"1not2", false, true, false}, JoinMode{"2not1", false, false, true},
    JoinMode{"1xor2", false, true, true}};

// A column wins over a table of its name, so the aliases are not a and b, which are often columns.
constexpr const char* distance = "DISTANCE(table1, table2)";

/// What makes two rows a pair.
struct Criterion {
  std::string value;
  std::string limit;
};

Criterion read_criterion(const std::string& within) {
  double number = 0;
  const char* const end = within.data() + within.size();
  const std::string_view unit = trim({std::from_chars(within.data(), end, number).ptr, end});
  const auto arcseconds = conversion_factor(unit.empty() ? "arcsec" : unit, "arcsec");
  const bool is_sigmas = unit == "sigma" || unit == "sigmas";
  if (!(number > 0) || !std::isfinite(number) || (!arcseconds && !is_sigmas)) {
    throw Error("bad-match"_code, fmt::format("cannot match within '{}'", within),
                "give an angle such as 5arcsec or 200mas, or a limit such as 3.5sigma");
  }
  if (is_sigmas) return {"XMATCH(table1, table2)", fmt::format("{}", number)};
  return {distance, fmt::format("{} / 3600.0", number * arcseconds.value_or(1))};
}

std::size_t place_among(const std::vector<std::string>& modes, const std::string& mode,
                        const char* option) {
  const auto found = std::ranges::find(modes, mode);
  if (found != modes.end()) return static_cast<std::size_t>(found - modes.begin());
  throw Error("bad-match"_code, fmt::format("{} cannot be '{}'", option, mode),
              "choose from " + join(modes, ", "));
}

class QueryWriter {
 public:
  explicit QueryWriter(const MatchRequest& request)
      : request_(request),
        criterion_(read_criterion(request.within)),
        keeps_(join_table.at(place_among(join_modes(), request.join, "join"))) {
    place_among(find_modes(), request.find, "find");
    refuse_unchosen_rows();
    query_ = {.has_first = keeps_.pairs || keeps_.lone_firsts,
              .has_second = keeps_.pairs || keeps_.lone_seconds,
              .has_pairs = keeps_.pairs,
              .has_lone_rows = keeps_.lone_firsts || keeps_.lone_seconds,
              .repeats_firsts = request.find == "all" || request.find == "best2",
              .repeats_seconds = request.find == "all" || request.find == "best1"};
    if (query_.has_first) items_.emplace_back("table1.*");
    if (query_.has_second) items_.emplace_back("table2.*");
    if (!keeps_.pairs) return;
    add_measure("separation", fmt::format("IN_UNIT({}, 'arcsec')", distance));
    if (criterion_.value != distance) add_measure("sigmas", criterion_.value);
    if (request.wants_position_angle)
      add_measure("position_angle", "POSITION_ANGLE(table1, table2)");
  }

  MatchQuery write() {
    const bool from_second =
        request_.find == "best2" || (keeps_.lone_seconds && !keeps_.lone_firsts);
    query_.adql = select(from_second, keeps_.pairs);
    if (keeps_.lone_firsts && keeps_.lone_seconds)
      query_.adql += "\nUNION ALL\n" + select(true, false);
    return query_;
  }

 private:
  /// BEST BY tells which partner each row chose, but not which partners nobody chose.
  void refuse_unchosen_rows() const {
    if ((request_.find == "best1" && keeps_.lone_seconds) ||
        (request_.find == "best2" && keeps_.lone_firsts)) {
      throw Error("bad-match"_code,
                  fmt::format("find {} cannot go with join {}", request_.find, request_.join),
                  "it can keep the unmatched rows only of the table whose rows choose; use find "
                  "best or all");
    }
  }

  void add_measure(const std::string& name, const std::string& value) {
    query_.measures.push_back(name);
    items_.push_back(value + " AS " + name);
  }

  std::string select(bool from_second, bool with_pairs) const {
    std::array tables{request_.first + " AS table1", request_.second + " AS table2"};
    if (from_second) std::swap(tables[0], tables[1]);
    std::string text = fmt::format("SELECT {}\nFROM {}\n{}JOIN {} ON {} <= {}", join(items_, ", "),
                                   tables[0], query_.has_lone_rows ? "LEFT " : "", tables[1],
                                   criterion_.value, criterion_.limit);
    if (request_.find != "all") text += "\nBEST BY " + criterion_.value;
    if (request_.find == "best") text += " ONE TO ONE";
    return with_pairs ? text : text + fmt::format("\nWHERE {} IS NULL", distance);
  }

  const MatchRequest& request_;
  Criterion criterion_;
  JoinMode keeps_;
  MatchQuery query_;
  std::vector<std::string> items_;
};

}  // namespace

std::vector<std::string> find_modes() {
  return {"all", "best", "best1", "best2"};
}

std::vector<std::string> join_modes() {
  std::vector<std::string> names;
  names.reserve(join_table.size());
  for (const JoinMode& mode : join_table) names.emplace_back(mode.name);
  return names;
}

MatchQuery write_query(const MatchRequest& request) {
  return QueryWriter(request).write();
}

}  // namespace adql::two_tables
