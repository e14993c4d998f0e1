// What dialects share. The registry has the SQL of each function.

#include "base/text.h"
#include "compiler/functions/registry.h"
#include "dialects/builtin/builtin.h"

namespace adql {

Dialect standard_dialect() {
  Dialect dialect;
  dialect.text_literal = quoted_text;
  dialect.type_names = {{Type::Boolean, "INTEGER"},
                        {Type::SmallInt, "SMALLINT"},
                        {Type::Integer, "INTEGER"},
                        {Type::BigInt, "BIGINT"},
                        {Type::Real, "REAL"},
                        {Type::Double, "DOUBLE PRECISION"},
                        {Type::Text, "VARCHAR"},
                        {Type::Timestamp, "TIMESTAMP"},
                        {Type::HugeInt, "DECIMAL(20, 0)"},
                        {Type::Decimal, "DECIMAL(38, 18)"}};
  dialect.drop_temporary = "DROP TABLE IF EXISTS {0}";
  Templates shared;
  for (const Function& function : function_registry) {
    const std::string name(function.name);
    if (!function.sql.empty()) shared[name] = function.sql;
    if (!function.traits.sql_or_null.empty())
      shared[name + " or null"] = function.traits.sql_or_null;
  }
  dialect.define(shared);
  return dialect;
}

}  // namespace adql
