#include "base/timestamp.h"

#include <fmt/core.h>

#include <array>
#include <chrono>

#include "adql/base/diagnostic.h"
#include "base/text.h"

namespace adql {
namespace {

int days_in_month(int year, int month) {
  constexpr std::array days{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return month == 2 && leap ? 29 : days.at(month - 1);
}

}  // namespace

std::optional<std::string> normalise_timestamp(std::string_view text) {
  text = trim(text);
  if (text.ends_with('Z')) text.remove_suffix(1);
  if (text.size() != 10 && text.size() != 16 && text.size() != 19 && text.size() < 21) return {};

  std::string stamp = "0000-00-00T00:00:00.000000";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char expected = i < stamp.size() ? stamp[i] : '0';
    if (expected != '0') {
      if (text[i] != expected && !(expected == 'T' && text[i] == ' ')) return {};
    } else if (text[i] < '0' || text[i] > '9') {
      return {};
    } else if (i < stamp.size()) {
      stamp[i] = text[i];
    }
  }

  const auto pair_at = [&](std::size_t at) { return (stamp[at] - '0') * 10 + stamp[at + 1] - '0'; };
  const int year = pair_at(0) * 100 + pair_at(2);
  const int month = pair_at(5);
  const int day = pair_at(8);
  if (year < 1 || month < 1 || month > 12 || day < 1 || day > days_in_month(year, month)) return {};
  if (pair_at(11) > 23 || pair_at(14) > 59 || pair_at(17) > 59) return {};
  if (stamp.ends_with(".000000")) stamp.resize(19);
  return stamp;
}

std::string timestamp_text(std::int64_t microseconds) {
  using namespace std::chrono;
  const sys_time<std::chrono::microseconds> moment{std::chrono::microseconds(microseconds)};
  const year_month_day date(floor<days>(moment));
  const hh_mm_ss time(moment - floor<days>(moment));
  const std::string whole = fmt::format(
      "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", int{date.year()}, unsigned{date.month()},
      unsigned{date.day()}, time.hours().count(), time.minutes().count(), time.seconds().count());
  const std::int64_t fraction = time.subseconds().count();
  return fraction == 0 ? whole : fmt::format("{}.{:06}", whole, fraction);
}

std::int64_t timestamp_microseconds(std::string_view text) {
  using namespace std::chrono;
  if (normalise_timestamp(text) != text)
    throw Error("bad-stored-value"_code,
                fmt::format("'{}' is no moment from year 1 to 9999", text));
  const auto field = [&](std::size_t start, std::size_t digits) {
    return start < text.size() ? std::stoi(std::string(text.substr(start, digits))) : 0;
  };
  const sys_days date(year(field(0, 4)) / field(5, 2) / field(8, 2));
  return (date.time_since_epoch() + hours(field(11, 2)) + minutes(field(14, 2)) +
          seconds(field(17, 2)) + microseconds(field(20, 6)))
      .count();
}

}  // namespace adql
