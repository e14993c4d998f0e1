// The table of built-in functions, and calls of functions that users declare.

#include "compiler/bind/functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "compiler/bind/matches/matches.h"
#include "compiler/bind/regions/regions.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"

namespace adql::binding {
namespace {

constexpr std::size_t any_number = -1;

enum class Origin { Standard, Extension };

struct Builtin {
  std::string_view name;
  std::size_t least;
  std::size_t most;
  ExprPtr (*rule)(Binder&, Call);
  Origin origin = Origin::Standard;
  std::string_view bound_name = {};  ///< If it differs.
};

// To add a function, add a row here and its SQL in dialects/builtin/standard.cpp.
constexpr Builtin builtins[] = {
    {"abs", 1, 1, of_numbers},
    {"mod", 2, 2, of_numbers},
    {"acos", 1, 1, of_doubles},
    {"asin", 1, 1, of_doubles},
    {"atan", 1, 1, of_doubles},
    {"atan2", 2, 2, of_doubles},
    {"ceil", 1, 1, of_doubles, Origin::Extension, "ceiling"},
    {"ceiling", 1, 1, of_doubles},
    {"cos", 1, 1, of_doubles},
    {"cot", 1, 1, of_doubles},
    {"degrees", 1, 1, of_doubles},
    {"exp", 1, 1, of_doubles},
    {"floor", 1, 1, of_doubles},
    {"ln", 1, 1, of_doubles, Origin::Extension},
    {"log", 1, 1, of_doubles, Origin::Standard, "ln"},
    {"log10", 1, 1, of_doubles},
    {"pow", 2, 2, of_doubles, Origin::Extension, "power"},
    {"power", 2, 2, of_doubles},
    {"radians", 1, 1, of_doubles},
    {"sign", 1, 1, of_doubles, Origin::Extension},
    {"sin", 1, 1, of_doubles},
    {"sqrt", 1, 1, of_doubles},
    {"tan", 1, 1, of_doubles},
    {"round", 1, 2, rounding},
    {"truncate", 1, 2, rounding},
    {"pi", 0, 0, pi},
    {"rand", 0, 1, random_draw},
    {"in_unit", 2, 2, in_unit},

    {"coalesce", 1, any_number, of_one_type},
    {"greatest", 1, any_number, of_one_type, Origin::Extension},
    {"least", 1, any_number, of_one_type, Origin::Extension},
    {"nullif", 2, 2, of_one_type, Origin::Extension},

    {"lower", 1, 1, text_of_text},
    {"upper", 1, 1, text_of_text},
    {"trim", 1, 1, text_of_text, Origin::Extension},
    {"ltrim", 1, 1, text_of_text, Origin::Extension},
    {"rtrim", 1, 1, text_of_text, Origin::Extension},
    {"replace", 3, 3, text_of_text, Origin::Extension},
    {"length", 1, 1, integer_of_text, Origin::Extension},
    {"char_length", 1, 1, integer_of_text, Origin::Extension, "length"},
    {"position", 2, 2, integer_of_text, Origin::Extension},
    {"index", 2, 2, index_of, Origin::Extension, "position"},
    {"substring", 2, 3, substring, Origin::Extension},
    {"concat", 1, any_number, concatenation, Origin::Extension},

    {"count", 1, 1, count},
    {"sum", 1, 1, sum},
    {"avg", 1, 1, statistic},
    {"stddev", 1, 1, statistic, Origin::Extension},
    {"variance", 1, 1, statistic, Origin::Extension},
    {"min", 1, 1, extreme},
    {"max", 1, 1, extreme},

    {"point", 0, any_number, point},
    {"circle", 0, any_number, circle},
    {"box", 0, any_number, box},
    {"polygon", 0, any_number, polygon},
    {"region", 1, 1, region_literal},
    {"distance", 2, 4, distance},
    {"contains", 2, 2, of_shapes},
    {"intersects", 2, 2, of_shapes},
    {"area", 1, 1, of_shapes},
    {"centroid", 1, 1, of_shapes},
    {"coord1", 1, 1, of_shapes},
    {"coord2", 1, 1, of_shapes},
    {"coordsys", 1, 1, of_shapes},
    {"xmatch_limit", 2, 2, xmatch_limit, Origin::Extension},

    // From the IVOA's catalogue of user-defined functions, so strict ADQL may call them.
    {"ivo_epoch_prop_pos", 6, 8, propagate_position},
    {"ivo_healpix_index", 2, 3, healpix_cell},
    {"ivo_hasword", 2, 2, integer_of_text},
    {"ivo_hashlist_has", 2, 2, integer_of_text},
    {"ivo_nocasematch", 2, 2, no_case_match},
    {"ivo_interval_overlaps", 4, 4, interval_overlaps},
    {"ivo_string_agg", 2, 2, string_aggregate},
};

[[noreturn]] void throw_argument_count(const Node& call, std::size_t least, std::size_t most) {
  std::string wanted = std::to_string(least);
  if (most == any_number) {
    wanted += " or more";
  } else if (most != least) {
    wanted += fmt::format(" {} {}", most == least + 1 ? "or" : "to", most);
  }
  throw Error("argument-count"_code, call.range,
              fmt::format("{} takes {} argument{}, not {}", to_upper(call.text), wanted,
                          most == 1 && least == 1 ? "" : "s", call.children.size()));
}

ExprPtr call_builtin(Binder& binder, const Builtin& builtin, const Node& node) {
  const std::size_t given = node.children.size();
  if (given < builtin.least || given > builtin.most) {
    throw_argument_count(node, builtin.least, builtin.most);
  }
  Call call{std::string(builtin.bound_name.empty() ? builtin.name : builtin.bound_name), {}, node};
  const bool counts_rows = builtin.rule == count && node.children.front().kind == Kind::Star;
  if (builtin.rule == of_shapes || builtin.rule == distance) {
    for (const Node& arg : node.children) call.args.push_back(bind_shape_argument(binder, arg));
  } else if (!counts_rows) {
    call.args = bind_values(binder, node);
  }
  return builtin.rule(binder, call);
}

ExprPtr pass_as(Binder& binder, const ExprPtr& argument, Type parameter) {
  if (is_integer(parameter) || parameter == Type::Number) return as_number(binder, argument);
  if (is_floating(parameter)) return as_double(binder, argument);
  if (parameter == Type::Text) return as_text(binder, argument);
  if (parameter == Type::Unknown || parameter == Type::Opaque) return argument;
  return convert(binder, argument, common_type({bound::null(parameter), argument}));
}

ExprPtr call_declared(Binder& binder, const std::vector<const UserFunction*>& overloads,
                      const Node& node) {
  const auto fitting = std::find_if(overloads.begin(), overloads.end(), [&](const auto* function) {
    return function->parameters.size() == node.children.size();
  });
  if (fitting == overloads.end()) {
    const std::size_t wanted = overloads.front()->parameters.size();
    throw_argument_count(node, wanted, wanted);
  }
  const UserFunction& function = **fitting;
  Exprs args = bind_values(binder, node);
  for (std::size_t i = 0; i < args.size(); ++i) {
    args[i] = pass_as(binder, args[i], function.parameters[i].type);
  }
  return bound::make(bound::Expr{
      .op = Op::UserFunction, .type = function.result, .args = args, .name = function.name});
}

ExprPtr call_undeclared(Binder& binder, const Node& node) {
  Exprs args = bind_values(binder, node);
  std::vector<std::string> names;
  for (const Builtin& builtin : builtins) names.push_back(to_upper(builtin.name));
  for (const UserFunction& function : binder.catalog().functions) names.push_back(function.name);
  std::string hint = did_you_mean(node.text, names);
  if (hint.empty()) hint = fmt::format("declare it with --udf '{}(x REAL) -> REAL'", node.text);

  const std::string message = fmt::format("there is no function {}", node.text);
  if (binder.strict() || binder.catalog().complete) {
    throw Error("unknown-function"_code, node.range, message, hint);
  }
  binder.diagnostics.warning("unknown-function"_code, node.range,
                             message + " here, so the engine must have it", hint);
  return bound::make(
      bound::Expr{.op = Op::UserFunction, .args = std::move(args), .name = node.text});
}

ExprPtr resolve_call(Binder& binder, const Node& node) {
  if (ExprPtr call = bind_member_function(binder, node)) return call;
  if (ExprPtr call = bind_region_value(binder, node)) return call;
  std::vector<const UserFunction*> declared;
  for (const UserFunction& function : binder.catalog().functions) {
    if (equal_ignoring_case(function.name, node.text)) declared.push_back(&function);
  }
  const auto* builtin = std::find_if(std::begin(builtins), std::end(builtins),
                                     [&](const Builtin& row) { return row.name == node.text; });
  // A service's signature for one of ours changes nothing; SQL of the user's own does.
  const bool has_own_sql = !declared.empty() && !declared.front()->templates.empty();
  if (builtin == std::end(builtins) || has_own_sql) {
    return declared.empty() ? call_undeclared(binder, node) : call_declared(binder, declared, node);
  }
  if (binder.strict() && builtin->origin == Origin::Extension && declared.empty()) {
    throw Error("unknown-function"_code, node.range,
                fmt::format("{} is not part of ADQL 2.1", to_upper(node.text)),
                "leave out --strict to use it");
  }
  return call_builtin(binder, *builtin, node);
}

}  // namespace

ExprPtr bind_function(Binder& binder, const Node& node) {
  ExprPtr call = resolve_call(binder, node);
  if (node.has(Flag::Distinct) && call->op != Op::Aggregate) {
    throw Error(
        "misplaced-aggregate"_code, node.range,
        fmt::format("{} is not an aggregate, so it takes no DISTINCT", to_upper(node.text)));
  }
  return call;
}

}  // namespace adql::binding
