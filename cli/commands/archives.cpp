#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/output.h"
#include "plan/passwords.h"
#include "plan/services/user_settings.h"

namespace adql::cli {
namespace {

ExitStatus list_archives(const Arguments& /*arguments*/) {
  const Federation known = well_known_archives();
  std::size_t width = 0;
  for (const Archive& archive : known.archives)
    width = std::max(width, archive.node.archive.size());
  for (const Archive& archive : known.archives) {
    const PlanNode& node = archive.node;
    const std::string place = node.replicas.empty() ? "files" : without_password(node.replicas[0]);
    print(fmt::format("{:{}}  {}\n", node.archive, width, place));
  }
  return Done;
}

}  // namespace

Command archives_command() {
  return {
      .name = "archives",
      .summary = "List the archives that a query can name with no set-up.",
      .description =
          "A federation file at ~/.config/adqlc/archives.xml adds to them and overrides them. One "
          "that ADQLC_ARCHIVES names replaces them all.",
      .examples = {"adqlc archives"},
      .run = list_archives,
  };
}

}  // namespace adql::cli
