#include <cmath>
#include <stdexcept>

#include "dialects/print/printer.h"

namespace adql::bound {
namespace {

/// An expression with more nodes than this gets a line for each of its parts.
constexpr std::uint64_t one_line_size = 16;

/// The text that an operator's or a template's operands go into, or null.
const SqlText* text_of(const Expr& expr) {
  // In the order of Op.
  static const SqlText operators[] = {
      SqlText("{0} + {1}"),  SqlText("{0} - {1}"), SqlText("{0} * {1}"),  SqlText("{0} / {1}"),
      SqlText("-{0}"),       SqlText("{0} = {1}"), SqlText("{0} <> {1}"), SqlText("{0} < {1}"),
      SqlText("{0} <= {1}"), SqlText("{0} > {1}"), SqlText("{0} >= {1}")};
  if (expr.op < Op::Add || expr.op > Op::GreaterEqual) return expr.sql();
  return &operators[static_cast<int>(expr.op) - static_cast<int>(Op::Add)];
}

/// NOT goes inside these: `x IS NOT NULL`.
bool takes_not(const Expr& expr) {
  return expr.op == Op::IsNull || expr.op == Op::Between || expr.op == Op::InList ||
         expr.op == Op::InQuery || expr.op == Op::Exists;
}

bool is_negative(const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) return std::signbit(*real);
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr && *whole < 0;
}

Precedence precedence_of_expression(const Expr& expr) {
  if (const SqlText* text = text_of(expr)) return text->precedence;
  if (expr.op == Op::Or) return Precedence::Or;
  if (expr.op == Op::And) return Precedence::And;
  if (expr.op == Op::Not) return Precedence::Not;
  if (expr.type == Type::Condition) return Precedence::Comparison;
  return expr.op == Op::Literal && is_negative(expr.value()) ? Precedence::Sign : Precedence::Atom;
}

}  // namespace

void Printer::expression(const Expr& expr, Precedence needed) {
  const bool brackets = needed != Precedence::Any && precedence_of_expression(expr) < needed;
  if (brackets) out_ << "(";
  unbracketed(expr);
  if (brackets) out_ << ")";
}

void Printer::unbracketed(const Expr& expr) {
  if (const SqlText* text = text_of(expr)) return fill(*text, expr.args);
  if (takes_not(expr)) return predicate(expr, false);
  switch (expr.op) {
    case Op::Literal: return literal(expr);
    case Op::Column: {
      const std::string& name = columns_[static_cast<std::size_t>(expr.column())];
      if (name.empty()) {
        throw std::logic_error("out of scope: " + program_.info(expr.column()).column.name);
      }
      out_ << name;
      return;
    }
    case Op::Parameter: {
      const std::size_t index = std::get<Parameter>(expr.detail).index;
      parameters_.insert(index);
      out_ << dialect_.parameter_prefix << std::to_string(index + 1);
      return;
    }
    case Op::And:
    case Op::Or: return connective(expr);
    case Op::Not:
      if (takes_not(*expr.args[0])) return predicate(*expr.args[0], true);
      // MySQL has a mode in which NOT binds tighter than a comparison.
      out_ << "NOT ";
      return expression(*expr.args[0], Precedence::Atom);
    case Op::Subquery: return bracketed(*expr.query(), {}, true);
    case Op::Case: return case_expression(expr);
    default:
      throw std::logic_error("no template was applied to " + std::string(expr.function().name()));
  }
}

void Printer::fill(const SqlText& text, const Exprs& operands) {
  for (std::size_t i = 0; i < text.slots.size(); ++i) {
    out_.flow(text.slots[i].before);
    expression(*operands[i], text.slots[i].needs);
  }
  out_.flow(text.after);
}

void Printer::list(const Exprs& exprs, std::size_t first) {
  for (std::size_t i = first; i < exprs.size(); ++i) {
    if (i > first) out_.flow(", ");
    expression(*exprs[i]);
  }
}

void Printer::connective(const Expr& expr) {
  const SqlWriter::Indent indent(out_);
  for (std::size_t i = 0; i < expr.args.size(); ++i) {
    if (i > 0 && expr.size > one_line_size) {
      out_.new_line();
      out_ << (expr.op == Op::And ? "AND " : "OR ");
    } else if (i > 0) {
      out_.flow(expr.op == Op::And ? " AND " : " OR ");
    }
    // AND under OR needs no brackets, but readers do.
    expression(*expr.args[i], Precedence::Not);
  }
}

void Printer::predicate(const Expr& expr, bool negated) {
  if (expr.op == Op::Exists) {
    out_ << (negated ? "NOT EXISTS " : "EXISTS ");
    return bracketed(*expr.query(), {}, true);
  }
  if (expr.op == Op::Between) {
    static const SqlText within("{0} BETWEEN {1} AND {2}");
    static const SqlText without("{0} NOT BETWEEN {1} AND {2}");
    return fill(negated ? without : within, expr.args);
  }
  expression(*expr.args[0], Precedence::Other);
  if (expr.op == Op::IsNull) {
    out_ << (negated ? " IS NOT NULL" : " IS NULL");
    return;
  }
  out_ << (negated ? " NOT IN " : " IN ");
  if (expr.query()) return bracketed(*expr.query(), {}, true);
  out_ << "(";
  list(expr.args, 1);
  out_ << ")";
}

void Printer::case_expression(const Expr& expr) {
  const auto part = [&](std::string_view keyword) {
    if (expr.size <= one_line_size) return out_.flow(keyword);
    out_.new_line();
    out_ << keyword.substr(1);
  };
  // DaCHS takes CASE as an operand only in brackets.
  out_ << (dialect_.speaks_adql ? "(CASE" : "CASE");
  for (std::size_t i = 0; i < expr.args.size(); ++i) {
    const SqlWriter::Indent indent(out_);
    if (i % 2 == 1) {
      out_.flow(" THEN ");
    } else {
      part(i + 1 < expr.args.size() ? " WHEN " : " ELSE ");
    }
    expression(*expr.args[i]);
  }
  part(dialect_.speaks_adql ? " END)" : " END");
}

}  // namespace adql::bound
