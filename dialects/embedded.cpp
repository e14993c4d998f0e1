#include "dialects/embedded.h"

#include "adql/dialects/translate.h"

namespace adql {

const Dialect& embedded_dialect() {
  static const Dialect dialect = [] {
    Dialect sqlite = find_dialect("sqlite");
    sqlite.target.memory_index = true;
    sqlite.define({{"sky_index", "sky_index({*, })"},
                   {"sky_near", "{0} IN (SELECT found FROM main.sky_near({1}, {2}, {3}, {4}))"}});
    return sqlite;
  }();
  return dialect;
}

}  // namespace adql
