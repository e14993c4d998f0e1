// Times are counted in whole microseconds, so that every engine rounds them alike.

#include "dialects/rewrites/values.h"

namespace adql::bound {
namespace {

constexpr std::int64_t microseconds_in_a_day = 86'400'000'000;
// In days from the start of 1970.
constexpr std::int64_t start_of_mjd = -40'587;
constexpr std::int64_t start_of_year_1 = -719'162;
constexpr std::int64_t start_of_year_10000 = 2'932'897;
constexpr double julian_date_of_mjd = 2'400'000.5;

ExprPtr start_of_day(std::int64_t day) {
  return integer(day * microseconds_in_a_day);
}

ExprPtr microseconds_of(const ExprPtr& time) {
  return function("to microseconds", Type::BigInt, {time});
}

ExprPtr in_days(const Dialect& dialect, const ExprPtr& microseconds) {
  return plain_cast(dialect, microseconds, Type::Double) /
         number(static_cast<double>(microseconds_in_a_day));
}

/// NULL outside the years 1 to 9999, which is all that some engines have.
ExprPtr days_later(const Dialect& dialect, const ExprPtr& time, const ExprPtr& days) {
  const ExprPtr is_short = compare(Op::Less, maths("abs", {days}), number(4e6));
  const ExprPtr step = choose(is_short, days) * number(static_cast<double>(microseconds_in_a_day));
  const ExprPtr later = microseconds_of(time) +
                        plain_cast(dialect, maths("floor", {step + number(0.5)}), Type::BigInt);
  const ExprPtr fits = operation(Op::Between, Type::Condition,
                                 {later, start_of_day(start_of_year_1),
                                  integer(start_of_year_10000 * microseconds_in_a_day - 1)});
  return choose(fits, function("from microseconds", Type::Timestamp, {later}));
}

}  // namespace

ExprPtr lower_times(const Dialect& dialect, const ExprPtr& call) {
  const Exprs& args = call->args;
  if (call->function() == "add_days") return days_later(dialect, args[0], args[1]);
  if (call->function() == "days_between")
    return in_days(dialect, microseconds_of(args[1]) - microseconds_of(args[0]));
  if (!call->function().is_one_of({"ivo_to_mjd", "ivo_to_jd"})) return nullptr;
  ExprPtr mjd = in_days(dialect, microseconds_of(args[0]) - start_of_day(start_of_mjd));
  return call->function() == "ivo_to_mjd" ? mjd : mjd + number(julian_date_of_mjd);
}

}  // namespace adql::bound
