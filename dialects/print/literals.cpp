#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "dialects/print/printer.h"

namespace adql::bound {
namespace {

std::string double_literal(const Expr& expr, double value, bool needs_exponent) {
  if (!std::isfinite(value)) {
    throw Error("cannot-express"_code, expr.range, "SQL has no way to write a number this large");
  }
  std::string digits = fmt::format("{}", value);
  if (digits.find('e') != std::string::npos) return digits;
  if (needs_exponent) return digits + "e0";
  return digits.find('.') == std::string::npos ? digits + ".0" : digits;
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
    out_ << double_literal(expr, *real, dialect_.doubles_need_exponent);
  } else if (const auto* text = std::get_if<std::string>(&expr.value())) {
    out_ << dialect_.text_literal(*text);
  } else {
    out_ << "NULL";
  }
}

}  // namespace adql::bound
