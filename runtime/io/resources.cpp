#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>

#include "adql/base/diagnostic.h"
#include "adql/runtime/io/io.h"
#include "base/text.h"

namespace adql {

std::size_t Resources::thread_count() const {
  if (threads > 0) return threads;
  cpu_set_t allowed;  // A batch system gives a job only some of the machine's cores.
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return static_cast<std::size_t>(CPU_COUNT(&allowed));
}

std::uint64_t Resources::memory_limit() const {
  if (memory_bytes > 0) return memory_bytes;
  static const std::uint64_t available = [] {
    const auto installed = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * getpagesize());
    std::uint64_t of_container = 0;
    std::ifstream("/sys/fs/cgroup/memory.max") >> of_container;
    return of_container > 0 ? std::min(installed, of_container) : installed;
  }();
  return available / 2;
}

std::uint64_t parse_memory_size(std::string_view text) {
  double bytes = 0;
  const char* const end = text.data() + text.size();
  const std::string unit = to_upper(trim({std::from_chars(text.data(), end, bytes).ptr, end}));
  const std::size_t power = std::string_view("BKMGT").find(unit.empty() ? 'B' : unit[0]);
  const std::string rest = unit.empty() ? "" : unit.substr(1);
  const bool is_known =
      power != std::string_view::npos && (rest.empty() || rest == "B" || rest == "IB");
  bytes *= is_known ? std::pow(rest == "B" ? 1000 : 1024, power) : 0;
  if (bytes >= 64e6 && bytes < 1e18) return static_cast<std::uint64_t>(bytes);
  throw Error("bad-memory-size"_code,
              fmt::format("'{}' is no limit on memory of 64MB or more", text),
              "give a number and a unit, such as 500MB or 4GB");
}

}  // namespace adql
