#include <algorithm>

#include "compiler/bound/build.h"
#include "compiler/match/lower.h"
#include "compiler/match/steps.h"

namespace adql {
namespace {

using namespace bound;

/// Writes matches as arithmetic. A match that is written twice becomes one shared expression.
class MatchExpander {
 public:
  explicit MatchExpander(const Query& block) {
    note_bounds(block.where);
    map_expressions(block.from, [&](const ExprPtr& on) { return note_bounds(on); });
  }

  ExprPtr operator()(const ExprPtr& expr) {
    return replace(expr, [&](const ExprPtr& node) -> ExprPtr {
      if (match::is_match(node)) {
        return root(match::Scalar::per_row(value_of(node, "chi2"))).expr();
      }
      const auto name = match::column_name_of(node);
      return name ? value_of(node->args[0], *name) : nullptr;
    });
  }

 private:
  struct Expanded {
    ExprPtr match;
    std::string name;
    ExprPtr value;
  };

  ExprPtr note_bounds(const ExprPtr& condition) {
    if (!condition) return condition;
    for (const match::Bound& bound : match::bounds_in(condition)) searched_.push_back(bound.match);
    return condition;
  }

  /// Rows that are off the sky are filtered out beside a search. Without one, they give NULL.
  ExprPtr formula_of(const ExprPtr& match, const std::string& name) const {
    const match::Members members = match::members_of(match);
    ExprPtr formula = match::column_formula(members, name);
    const auto is_this = [&](const ExprPtr& other) { return equal(other, match); };
    if (formula->type != Type::Double || std::ranges::any_of(searched_, is_this)) return formula;
    for (const match::Member& member : members) formula = match::only_on_sky(formula, member);
    return formula;
  }

  ExprPtr value_of(const ExprPtr& match, const std::string& name) {
    for (const Expanded& known : done_) {
      if (known.name == name && equal(known.match, match)) return known.value;
    }
    // A member may itself be made of a match's columns.
    ExprPtr value = (*this)(formula_of(match, name));
    done_.push_back({match, name, value});
    return value;
  }

  Exprs searched_;
  std::vector<Expanded> done_;
};

}  // namespace

void lower_matches(Program& program, const Target& target, Context& context) {
  const auto apply = [&](auto step, auto... choices) {
    rewrite_queries(
        program, [&](const QueryPtr& block) { return step(program, block, choices..., context); });
  };
  const DropoutForm form = context.options.dropouts;
  apply(match::store_draws);
  apply(match::lower_friends, target.sky_kernels);
  apply(match::stage_long_match);
  apply(match::form_dropouts,
        form == DropoutForm::Auto ? target.anti_join_dropouts : form == DropoutForm::AntiJoin);
  apply(match::add_searches);
  rewrite_queries(program, [](const QueryPtr& block) {
    MatchExpander expander(*block);
    return map_expressions(block, std::ref(expander));
  });
}

}  // namespace adql
