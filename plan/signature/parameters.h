#pragma once

#include <string>
#include <string_view>

#include "adql/dialects/translate.h"
#include "plan/signature/signature.h"

namespace adql {

/// A value of one of a signature's types, as an operand in SQL.
std::string constant_sql(const Value& value, Type type, const Dialect& dialect);

/// Each line of the text becomes an SQL comment.
std::string as_comment(std::string_view text);

}  // namespace adql
