#include "compiler/match/chi_square.h"

#include <cmath>
#include <numbers>

#include "compiler/bound/build.h"

// With a = n - 1 and h = chi2 / 2, the tail is exp(-h) times the first a terms of exp(h)'s series.

namespace adql::match {
namespace {

using geometry::Scalar;

constexpr int most_exact_terms = 30;
/// PostgreSQL raises an error where a result underflows, so exp(-x) is taken as 0 beyond this.
constexpr double largest_exponent = 600;

double constant_tail(int members, double limit) {
  const double h = limit * limit / 2;
  if (h == 0 || members < 2) return 1;
  double tail = 0;
  double log_factorial = 0;  // lgamma() would write a global, which threads must not share.
  for (int k = 0; k < members - 1; ++k) {
    tail += std::exp(k * std::log(h) - h - log_factorial);
    log_factorial += std::log(k + 1);
  }
  return tail;
}

Scalar per_row_call(FunctionId name, const Scalar& x, double (*now)(double)) {
  return x.is_constant() ? now(x.value()) : Scalar::per_row(bound::maths(name, {x.expr()}));
}

Scalar exponential(const Scalar& x) {
  return per_row_call("exp", x, [](double v) { return std::exp(v); });
}

Scalar exact_tail(const Scalar& a, const Scalar& half_chi2) {
  const Scalar h = geometry::least({half_chi2, largest_exponent});
  Scalar series = 0;
  for (int k = most_exact_terms - 1; k >= 0; --k) {
    series = series * h + pick(a > k, 1 / std::tgamma(k + 1), 0);
  }
  return pick(half_chi2 > largest_exponent, 0, series * exponential(-h));
}

/// erfc(x) / 2 by the midpoint rule, which is good to nine digits. `bell` is exp(-x^2).
Scalar half_erfc(const Scalar& x, const Scalar& bell) {
  constexpr double step = 0.7;
  constexpr double reach = std::numbers::pi / step;
  const Scalar squared = square(x);
  pool::vector<Scalar> terms;
  for (int k = 0; k < 6; ++k) {
    const double t = (k + 0.5) * step;
    terms.push_back(std::exp(-t * t) / (squared + t * t));
  }
  const Scalar clamped = geometry::least({geometry::greatest({x, -reach}), reach});
  const Scalar pole = pick(x < reach, 1 / (1 + exponential(2 * reach * clamped)), 0);
  return x * bell * sum(terms) / reach + pole;
}

/// The first two terms of Temme's expansion, which holds evenly over all h as a grows.
Scalar asymptotic_tail(const Scalar& a, const Scalar& h) {
  const Scalar ratio = h / a + 1e-30;
  const Scalar excess = ratio - 1;
  const Scalar deficit =
      magnitude(excess - per_row_call("ln", ratio, [](double v) { return std::log(v); }));
  const Scalar eta = pick(excess < 0, -1, 1) * root(2 * deficit);
  const Scalar bell = exponential(-geometry::least({a * deficit, largest_exponent}));

  // The general terms are 0/0 at the peak, so a power series serves there.
  const geometry::Truth at_peak = magnitude(excess) < 0.01;
  const Scalar u = 1 / pick(at_peak, 1, excess);
  const Scalar v = 1 / pick(at_peak, 1, eta);
  const Scalar general = u - v + (v * square(v) - u * (square(u) + u + 1.0 / 12)) / a;
  const Scalar peak = eta / 12 - 1.0 / 3 - square(eta) * (2.0 / 135) - (1.0 / 540 + eta / 288) / a;

  const Scalar tail = half_erfc(eta * root(a / 2), bell) +
                      bell * pick(at_peak, peak, general) / root(2 * std::numbers::pi * a);
  return pick(a * deficit > largest_exponent, pick(excess < 0, 1, 0), tail);
}

}  // namespace

double share_kept(int members, double limit) {
  return limit > 0 ? 1 - constant_tail(members, limit) : 0;
}

double limit_losing(int members, double lost) {
  double low = 0;
  double high = std::sqrt(2.0 * members) + 50;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (constant_tail(members, middle) > lost ? low : high) = middle;
  }
  return high;
}

Scalar tail_probability(const Scalar& chi2, const Scalar& members) {
  const Scalar a = members - 1;
  const Scalar h = chi2 / 2;
  const Scalar many = geometry::greatest({a, most_exact_terms});
  return pick(a < 1, 1, pick(a <= most_exact_terms, exact_tail(a, h), asymptotic_tail(many, h)));
}

}  // namespace adql::match
