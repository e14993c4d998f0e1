#include "base/file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "adql/base/diagnostic.h"

namespace adql {

std::string read_file(const std::string& path) {
  const auto unreadable = [&](const std::string& cause) {
    return Error::in_file("unreadable-file"_code, path, 0, "cannot read the file: " + cause);
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw unreadable(std::generic_category().message(errno));

  constexpr std::size_t largest = std::size_t{100} << 20U;
  std::string text;
  std::array<char, 65536> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    if (text.size() + size > largest) throw unreadable("it is larger than 100 MiB");
    text.append(block.data(), size);
  }
  if (std::ferror(file.get())) throw unreadable(std::generic_category().message(errno));
  return text;
}

}  // namespace adql
