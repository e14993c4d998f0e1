#include "base/value.h"

namespace adql {

std::string_view to_string(Type type) {
  switch (type) {
    case Type::Unknown: return "UNKNOWN";
    case Type::Null: return "NULL";
    case Type::Condition: return "CONDITION";
    case Type::Boolean: return "BOOLEAN";
    case Type::SmallInt: return "SMALLINT";
    case Type::Integer: return "INTEGER";
    case Type::BigInt: return "BIGINT";
    case Type::Real: return "REAL";
    case Type::Double: return "DOUBLE PRECISION";
    case Type::Number: return "NUMBER";
    case Type::Text: return "VARCHAR";
    case Type::Timestamp: return "TIMESTAMP";
    case Type::Point: return "POINT";
    case Type::Circle: return "CIRCLE";
    case Type::Polygon: return "POLYGON";
    case Type::Region: return "REGION";
    case Type::Opaque: return "ARRAY";
  }
  return {};
}

}  // namespace adql
