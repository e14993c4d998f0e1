#include "schema/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <numbers>
#include <vector>

#include "base/text.h"

namespace adql {
namespace {

struct UnitTerm {
  std::string symbol;
  double exponent = 1;
};

/// A unit as it was written: a scale times powers of symbols.
struct UnitProduct {
  double scale = 1;
  std::vector<UnitTerm> terms;

  void multiply(const UnitProduct& other, double power) {
    scale *= std::pow(other.scale, power);
    for (const UnitTerm& term : other.terms) {
      const auto found = std::ranges::find(terms, term.symbol, &UnitTerm::symbol);
      if (found == terms.end()) {
        terms.push_back({term.symbol, term.exponent * power});
      } else {
        found->exponent += term.exponent * power;
      }
    }
    std::erase_if(terms, [](const UnitTerm& term) { return std::abs(term.exponent) < 1e-9; });
  }
};

struct UnitDefinition {
  std::string_view symbol;
  double scale = 1;
  std::string_view in_terms_of;  ///< Empty for a dimension of its own.
  bool takes_prefix = false;
};

constexpr double two_pi = 2 * std::numbers::pi;

// Angles rest on the arcsecond, so that the factors between the usual ones are exact.
constexpr auto unit_definitions = std::to_array<UnitDefinition>({
    {"m", 1, "", true},
    {"s", 1, "", true},
    {"g", 1, "", true},
    {"A", 1, "", true},
    {"K", 1, "", true},
    {"mol", 1, "", true},
    {"cd", 1, "", true},
    {"mag", 1, "", true},
    {"bit", 1, "", true},
    {"count", 1, "", true},
    {"photon", 1, "", true},
    {"pixel", 1, "", true},
    {"adu", 1, "", true},
    {"beam"},
    {"bin"},
    {"chan"},
    {"voxel"},
    {"dB"},
    {"arcsec", 1, "", true},
    {"mas", 1e-3, "arcsec"},
    {"uas", 1e-6, "arcsec"},
    {"arcmin", 60, "arcsec", true},
    {"deg", 3600, "arcsec", true},
    {"rad", 1296000 / two_pi, "arcsec", true},
    {"hourangle", 15, "deg"},
    {"sr", 1, "rad**2", true},
    {"min", 60, "s", true},
    {"h", 3600, "s", true},
    {"d", 86400, "s", true},
    {"yr", 365.25, "d", true},
    {"a", 1, "yr", true},
    {"Hz", 1, "s**-1", true},
    {"N", 1, "kg.m.s**-2", true},
    {"Pa", 1, "N.m**-2", true},
    {"J", 1, "N.m", true},
    {"W", 1, "J/s", true},
    {"C", 1, "A.s", true},
    {"V", 1, "J/C", true},
    {"Ohm", 1, "V/A", true},
    {"S", 1, "A/V", true},
    {"F", 1, "C/V", true},
    {"Wb", 1, "V.s", true},
    {"T", 1, "Wb.m**-2", true},
    {"H", 1, "Wb/A", true},
    {"lm", 1, "cd.sr", true},
    {"lx", 1, "lm.m**-2", true},
    {"G", 1e-4, "T", true},
    {"erg", 1e-7, "J", true},
    {"eV", 1.602176634e-19, "J", true},
    {"Ry", 13.605693122994, "eV", true},
    {"Jy", 1e-26, "W.m**-2.Hz**-1", true},
    {"R", 1e10 / (2 * two_pi), "photon.m**-2.s**-1.sr**-1", true},
    {"D", 1e-21 / 299792458, "C.m", true},
    {"u", 1.6605390666e-27, "kg", true},
    {"barn", 1e-28, "m**2", true},
    {"Angstrom", 1e-10, "m"},
    {"AU", 149597870700, "m"},
    {"pc", 1296000 / two_pi, "AU", true},
    {"lyr", 299792458, "m.yr/s", true},
    {"solMass", 1.988409870698051e30, "kg", true},
    {"solRad", 6.957e8, "m", true},
    {"solLum", 3.828e26, "W", true},
    {"byte", 8, "bit", true},
    {"%", 0.01, "1"},
});

/// The VOUnit symbol for one of the spellings that archives use.
std::string_view standard_symbol(std::string_view word) {
  static const std::map<std::string, std::string_view, std::less<>> spellings = {
      {"deg", "deg"},
      {"degree", "deg"},
      {"arcmin", "arcmin"},
      {"arcminute", "arcmin"},
      {"arcsec", "arcsec"},
      {"arcsecond", "arcsec"},
      {"milliarcsec", "mas"},
      {"milliarcsecond", "mas"},
      {"radian", "rad"},
      {"sec", "s"},
      {"second", "s"},
      {"minute", "min"},
      {"hr", "h"},
      {"hour", "h"},
      {"day", "d"},
      {"year", "yr"},
      {"angstrom", "Angstrom"},
      {"au", "AU"},
      {"micron", "um"},
      {"parsec", "pc"},
      {"kelvin", "K"},
      {"msun", "solMass"},
      {"lsun", "solLum"},
      {"rsun", "solRad"},
      {"count", "count"},
      {"pix", "pixel"},
      {"pixel", "pixel"},
      {"magnitude", "mag"},
      {"byte", "byte"},
      {"electron", "'electron'"},
  };
  std::string lower = to_lower(word);
  if (lower.size() > 3 && lower.back() == 's') lower.pop_back();
  if (const auto found = spellings.find(lower); found != spellings.end()) return found->second;
  if (word == "ct") return "count";
  if (word == "ph") return "photon";
  if (word == "B") return "byte";
  return word == "kB" ? "kbyte" : word;
}

const UnitDefinition* find_unit(std::string_view symbol) {
  const auto* found = std::ranges::find(unit_definitions, symbol, &UnitDefinition::symbol);
  return found == unit_definitions.end() ? nullptr : found;
}

/// The unit that a symbol names, with the factor of its prefix.
std::pair<const UnitDefinition*, double> split_prefix(std::string_view symbol) {
  static constexpr auto prefixes = std::to_array<std::pair<std::string_view, double>>(
      {{"da", 1e1},  {"h", 1e2},   {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},
       {"P", 1e15},  {"E", 1e18},  {"Z", 1e21},    {"Y", 1e24},    {"d", 1e-1},    {"c", 1e-2},
       {"m", 1e-3},  {"u", 1e-6},  {"n", 1e-9},    {"p", 1e-12},   {"f", 1e-15},   {"a", 1e-18},
       {"z", 1e-21}, {"y", 1e-24}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}});
  if (const UnitDefinition* unit = find_unit(symbol)) return {unit, 1};
  for (const auto& [prefix, factor] : prefixes) {
    if (!symbol.starts_with(prefix)) continue;
    const UnitDefinition* unit = find_unit(symbol.substr(prefix.size()));
    if (unit && unit->takes_prefix) return {unit, factor};
  }
  return {nullptr, 1};
}

class UnitParser {
 public:
  explicit UnitParser(std::string_view text) : rest_(text) {}

  std::optional<UnitProduct> parse() {
    const UnitProduct unit = product();
    if (failed_ || !rest_.empty() || !std::isnormal(unit.scale) || unit.scale < 0) return {};
    return unit;
  }

 private:
  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  double number() {
    take("+");
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    failed_ = failed_ || error != std::errc() || !std::isfinite(value);
    if (failed_) return 1;
    // In "m**2.s" the dot is a product.
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()) - (end[-1] == '.' ? 1 : 0));
    return value;
  }

  double exponent() {
    const bool marked = take("**") || take("^");
    if (!marked)
      return at_digit() || rest_.starts_with('-') || rest_.starts_with('+') ? number() : 1;
    if (!take("(")) return number();
    double value = number();
    if (take("/")) value /= number();
    failed_ = failed_ || !take(")") || !std::isfinite(value);
    return value;
  }

  UnitProduct product() {
    UnitProduct result;
    for (double sign = rest_.starts_with('/') && take("/") ? -1 : 1; !failed_;) {
      rest_ = trim(rest_);
      const UnitProduct base = operand();
      result.multiply(base, sign * exponent());
      rest_ = trim(rest_);
      if (rest_.empty() || rest_[0] == ')') break;
      sign = take("/") ? -1 : 1;
      if (sign > 0 && !take(".")) take("*");
    }
    return result;
  }

  UnitProduct bracketed() {
    UnitProduct inner = product();
    failed_ = failed_ || !take(")");
    return inner;
  }

  UnitProduct operand() {
    if (at_digit()) return {number(), {}};
    if (take("(")) return bracketed();
    if (take("%")) return {1, {{"%"}}};
    if (take("e-")) return {1, {{"'electron'"}}};
    const std::string_view start = rest_;
    if (take("'")) {
      const std::size_t end = rest_.find('\'');
      failed_ = failed_ || end == std::string_view::npos;
      rest_.remove_prefix(failed_ ? 0 : end + 1);
      return {1, {{std::string(start.substr(0, start.size() - rest_.size()))}}};
    }
    while (!rest_.empty() && std::isalpha(static_cast<unsigned char>(rest_[0]))) {
      rest_.remove_prefix(1);
    }
    const std::string_view word = start.substr(0, start.size() - rest_.size());
    if (take("(")) return function(word, start);
    const std::string_view symbol = standard_symbol(word);
    failed_ = failed_ || (!symbol.starts_with('\'') && !split_prefix(symbol).first);
    return {1, {{std::string(symbol)}}};
  }

  UnitProduct function(std::string_view name, std::string_view start) {
    const UnitProduct inner = bracketed();
    UnitProduct result;
    if (name == "sqrt") {
      result.multiply(inner, 0.5);
      return result;
    }
    // No factor turns one logarithm into another, so each is a dimension of its own.
    failed_ = failed_ || (name != "log" && name != "ln" && name != "exp");
    return {1, {{std::string(start.substr(0, start.size() - rest_.size()))}}};
  }

  std::string_view rest_;
  bool failed_ = false;
};

std::optional<UnitProduct> parse_unit(std::string_view text) {
  text = trim(text);
  // Gaia's archive writes the quantity too: "Angular Velocity[mas/year]".
  if (const auto open = text.find('['); open != text.npos && open > 0 && text.ends_with(']')) {
    text = text.substr(open + 1, text.size() - open - 2);
  }
  constexpr std::size_t longest_unit = 200;
  if (text.empty() || text.size() > longest_unit) return std::nullopt;
  const std::string lower = to_lower(text);
  if (lower.starts_with("julian ")) text.remove_prefix(7);
  if (lower == "per sq. deg") text = "deg**-2";
  return UnitParser(text).parse();
}

UnitProduct in_base_units(const UnitProduct& unit) {
  UnitProduct result{unit.scale, {}};
  for (const UnitTerm& term : unit.terms) {
    const auto [definition, prefix] = split_prefix(term.symbol);
    UnitProduct base{1, {{definition ? std::string(definition->symbol) : term.symbol}}};
    if (definition && !definition->in_terms_of.empty()) {
      base = in_base_units(parse_unit(definition->in_terms_of).value_or(base));
    }
    if (definition) base.scale *= prefix * definition->scale;
    result.multiply(base, term.exponent);
  }
  return result;
}

std::string print_unit(const UnitProduct& unit) {
  std::vector<std::string> parts;
  for (const auto& [symbol, exponent] : unit.terms) {
    if (exponent == 1) {
      parts.push_back(symbol);
    } else if (exponent == std::round(exponent)) {
      parts.push_back(fmt::format("{}**{}", symbol, exponent));
    } else {
      parts.push_back(fmt::format("{}**({})", symbol, exponent));
    }
  }
  if (parts.empty()) return {};
  return (unit.scale == 1 ? "" : fmt::format("{}", unit.scale)) + join(parts, ".");
}

std::string combine_units(std::string_view a, std::string_view b, double power) {
  auto result = parse_unit(a);
  const auto other = parse_unit(b);
  if (!result || !other) return {};
  result->multiply(*other, power);
  return print_unit(*result);
}

}  // namespace

bool is_known_unit(std::string_view unit) {
  return parse_unit(unit).has_value();
}

std::optional<double> conversion_factor(std::string_view from, std::string_view to) {
  auto ratio = parse_unit(from);
  const auto divisor = parse_unit(to);
  if (!ratio || !divisor) return std::nullopt;
  // Symbols that both have cancel first, and add no rounding.
  ratio->multiply(*divisor, -1);
  const UnitProduct base = in_base_units(*ratio);
  if (!base.terms.empty() || !std::isnormal(base.scale)) return std::nullopt;
  const double whole = std::round(base.scale);
  return std::abs(base.scale - whole) < 1e-15 * whole ? whole : base.scale;
}

std::string multiply_units(std::string_view a, std::string_view b) {
  return combine_units(a, b, 1);
}

std::string divide_units(std::string_view a, std::string_view b) {
  return combine_units(a, b, -1);
}

std::string raise_unit(std::string_view unit, double exponent) {
  return std::isfinite(exponent) ? combine_units("1", unit, exponent) : std::string();
}

}  // namespace adql
