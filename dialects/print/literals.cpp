#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "dialects/print/printer.h"

namespace adql::bound {
namespace {

std::string double_literal(const Expr& expr, double value, bool needs_exponent) {
  if (!std::isfinite(value)) {
    throw Error("cannot-express"_code, expr.range, "SQL has no way to write a number this large");
  }
  std::string digits = fmt::format("{}", value);
  // Below 1e16, such a number has at most six other digits.
  if (digits.ends_with("0000000000")) digits = fmt::format("{:g}", value);
  if (digits.find('e') != std::string::npos) return digits;
  if (needs_exponent) return digits + "e0";
  return digits.find('.') == std::string::npos ? digits + ".0" : digits;
}

/// The factors that turn degrees, half degrees and arcseconds into radians or back, as sums that
/// give the very same doubles. Empty for any other number.
std::string in_terms_of_pi(const Expr& expr, double value, bool needs_exponent) {
  for (const double half_turn : {180.0, 360.0, 648000.0}) {
    if (value == std::numbers::pi / half_turn)
      return "(PI() / " + double_literal(expr, half_turn, needs_exponent) + ")";
    if (value == half_turn / std::numbers::pi)
      return "(" + double_literal(expr, half_turn, needs_exponent) + " / PI())";
  }
  return {};
}

}  // namespace

void Printer::literal(const Expr& expr) {
  const auto* whole = std::get_if<std::int64_t>(&expr.value());
  if (expr.type == Type::Condition) {
    out_ << (whole == nullptr ? "1 = NULLIF(1, 1)" : *whole != 0 ? "1 = 1" : "1 = 0");
  } else if (whole != nullptr && *whole == std::numeric_limits<std::int64_t>::min()) {
    // Its digits without the sign do not fit.
    out_ << "(-9223372036854775807 - 1)";
  } else if (const std::optional<std::string> digits = integer_text(expr.value())) {
    out_ << *digits;
  } else if (const auto* real = std::get_if<double>(&expr.value())) {
    // A small parser has no room to spare for the brackets.
    const bool may_spell = !dialect_.speaks_adql && dialect_.parser_stack == 0;
    const bool exponent = dialect_.doubles_need_exponent;
    const std::string spelt = may_spell ? in_terms_of_pi(expr, *real, exponent) : "";
    out_ << (spelt.empty() ? double_literal(expr, *real, exponent) : spelt);
  } else if (const auto* text = std::get_if<std::string>(&expr.value())) {
    out_ << dialect_.text_literal(*text);
  } else {
    out_ << "NULL";
  }
}

}  // namespace adql::bound
