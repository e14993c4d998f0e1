#include "runtime/tables/common/frames.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "runtime/tables/common/cells.h"

namespace adql {

std::string frame_of_system(std::string_view system, std::string_view equinox) {
  static const std::map<std::string, std::string> frames{
      {"icrs", "ICRS"},        {"eq_fk5", "FK5"},       {"fk5", "FK5"},
      {"eq_fk4", "FK4"},       {"fk4", "FK4"},          {"galactic", "GALACTIC"},
      {"ecl_fk5", "ECLIPTIC"}, {"ecliptic", "ECLIPTIC"}};
  const auto found = frames.find(to_lower(system));
  if (found == frames.end()) return {};
  const std::string& frame = found->second;
  const auto year = parse_year(equinox);
  const bool is_besselian = frame == "FK4";
  if (!year || frame == "ICRS" || frame == "GALACTIC" || *year == (is_besselian ? 1950 : 2000)) {
    return frame;
  }
  return fmt::format("{} {}{}", frame, is_besselian ? 'B' : 'J', *year);
}

std::string system_of_frame(std::string_view frame) {
  static const std::map<std::string, std::string> systems{{"ICRS", "ICRS"},
                                                          {"FK5", "eq_FK5"},
                                                          {"FK4", "eq_FK4"},
                                                          {"GALACTIC", "galactic"},
                                                          {"ECLIPTIC", "ecl_FK5"}};
  const auto words = split_words(frame);
  const auto found = words.empty() ? systems.end() : systems.find(to_upper(words[0]));
  if (found == systems.end()) return {};
  std::string attributes = fmt::format("system=\"{}\"", found->second);
  if (const auto year = words.size() > 1 ? parse_year(words[1]) : std::nullopt) {
    attributes += fmt::format(" equinox=\"{}{}\"", found->first == "FK4" ? 'B' : 'J', *year);
  }
  return attributes;
}

std::optional<double> parse_year(std::string_view text) {
  text = trim(text);
  if (text.starts_with('J') || text.starts_with('B')) text.remove_prefix(1);
  const auto year = parse_double(text);
  return year && *year > 0 && *year < 3000 ? year : std::nullopt;
}

}  // namespace adql
