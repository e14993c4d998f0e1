#include <fmt/core.h>

#include <algorithm>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

/// GROUP BY XMATCH writes its match as a key, and reads its columns from an aggregate.
bool names_same_match(const ExprPtr& written, const ExprPtr& read) {
  if (!match::is_group_match(read)) return equal(written, read);
  return written->args.size() == 1 && equal(written->args[0], read->args[0]);
}

}  // namespace

void AdqlWriter::name_matches(const Query& query) {
  Exprs results{query.having};
  for (const Item& item : query.items) results.push_back(item.expr);
  for (const SortKey& sort : query.order_by) results.push_back(sort.expr);
  std::vector<NamedMatch>& named = scopes_.back().matches;
  const auto name_match = [&](const ExprPtr& node) {
    if (!match::column_name_of(node)) return true;
    const ExprPtr& read = node->args[0];
    // INTO would convert any other frame.
    const bool can_be_named = read->frame().empty() || read->frame() == "ICRS";
    const auto is_known = [&](const NamedMatch& known) { return equal(known.match, read); };
    if (can_be_named && std::ranges::none_of(named, is_known)) {
      named.push_back({read, aliases_.claim("m")});
    }
    return false;
  };
  for (const ExprPtr& result : results) visit(result, name_match);
}

std::optional<AdqlWriter::Text> AdqlWriter::match_form(const ExprPtr& expr) {
  if (expr->op == Op::UserFunction) return std::nullopt;
  if (match::is_match(expr)) {
    const std::string into = into_clause(expr);
    if (expr->args.size() > 1 || !into.empty()) return Text{match_call(expr, into)};
    return Text{"SQRT(XVALUE(" + match_call(expr) + ", 'chi2'))"};
  }
  if (is_call(expr, "friends")) {
    const Expr& test = *expr->args[0];
    return Text{match_call(test.args[0], into_clause(test.args[0])) +
                    (test.op == Op::Less ? " < " : " <= ") + at_least(Level::Sum, test.args[1]),
                Level::Test};
  }
  if (is_call(expr, "ranked")) return Text{"XRANK(" + list(expr->args) + ")"};
  const std::optional<std::string> name = match::column_name_of(expr);
  if (!name) return std::nullopt;
  if (!scopes_.empty() && scopes_.back().in_results) {
    for (const NamedMatch& named : scopes_.back().matches) {
      if (named.is_written && equal(named.match, expr->args[0])) {
        return Text{named.name + "." + *name};
      }
    }
  }
  return Text{fmt::format("XVALUE({}, '{}')", match_call(expr->args[0]), *name)};
}

std::string AdqlWriter::match_call(const ExprPtr& match, const std::string& into) {
  std::string text = "XMATCH(";
  for (const match::Member& one : match::members_of(match)) {
    if (text.back() != '(') text += "," + new_line(9);
    text += member(one, match->frame());
  }
  return text + into + ")";
}

std::string AdqlWriter::into_clause(const ExprPtr& match) {
  if (scopes_.empty() || scopes_.back().in_results) return {};
  for (NamedMatch& named : scopes_.back().matches) {
    if (named.is_written || !names_same_match(match, named.match)) continue;
    named.is_written = true;
    return " INTO " + named.name;
  }
  return {};
}

std::string AdqlWriter::member(const match::Member& one, const std::string& frame) {
  const std::string in_frame = frame.empty() ? "" : adql_literal(frame, Type::Text) + ", ";
  std::string text;
  if (const ExprPtr averaged = match::averaged_match(one)) {
    text = match_call(averaged);
  } else if (const auto& sums = one.sums) {
    Exprs parts{sums->x, sums->y, sums->z, sums->weight, sums->chi2, sums->n, sums->log_bayes};
    std::erase(parts, nullptr);
    text = "XSUMS(" + list(parts) + ")";
    if (const auto& ellipse = one.ellipse)
      text =
          "XELLIPSE(" + text + ", " + list({ellipse->major, ellipse->minor, ellipse->angle}) + ")";
  } else if (const auto& ellipse = one.ellipse) {
    text = "XPOS(" + in_frame +
           list({one.lon, one.lat, ellipse->major, ellipse->minor, ellipse->angle}) + ")";
  } else {
    text = "XPOS(" + in_frame + list({one.lon, one.lat, one.sigma}) + ")";
  }
  if (const auto& motion = one.motion) {
    Exprs parts{motion->lon,   motion->lat,         motion->sigma,
                motion->speed, motion->speed_error, motion->epoch};
    parts.insert(parts.end(), motion->targets.begin(), motion->targets.end());
    text = "XMOVED(" + text + ", " + list(parts) + ")";
  }
  return one.density ? "XDENSITY(" + text + ", " + value(one.density) + ")" : text;
}

}  // namespace adql::planning
