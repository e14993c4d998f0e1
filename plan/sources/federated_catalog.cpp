#include <algorithm>
#include <memory>
#include <utility>

#include "adql/plan/planner.h"
#include "plan/sources/identities.h"
#include "plan/sources/published_tables.h"
#include "plan/sources/table_names.h"
#include "schema/match_metadata.h"
#include "schema/merge.h"

namespace adql {
namespace {

Catalog catalog_of(const Archive& archive) {
  Catalog catalog = archive.catalog;
  for (auto& table : catalog.tables) {
    if (table->archive == archive.node.archive) continue;
    auto named = std::make_shared<Table>(*table);
    named->archive = archive.node.archive;
    table = std::move(named);
  }
  for (const TableSetting& setting : archive.settings) {
    const auto place = std::ranges::find(catalog.tables,
                                         planning::required_table(catalog, archive, setting.table));
    if (is_identity(setting)) continue;
    auto changed = std::make_shared<Table>(**place);
    set_match_metadata(*changed, setting.key, setting.value, setting.origin);
    *place = std::move(changed);
  }
  return catalog;
}

}  // namespace

Catalog federated_catalog(const Federation& federation) {
  // With one database there is no doubt where a table lies, so it need not be described.
  Catalog catalog{.complete = !federation.is_own_archive_alone()};
  for (const Archive& archive : federation.archives) {
    // One that was not needed, or did not answer, has no tables, and must not hold up the others.
    // The user's own may have only functions and footprints.
    if (!archive.catalog.tables.empty() || archive.node.archive.empty()) {
      append_catalog(catalog, catalog_of(archive));
    }
  }
  planning::add_published_tables(catalog, federation);
  return catalog;
}

}  // namespace adql
