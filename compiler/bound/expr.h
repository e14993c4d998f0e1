#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "adql/base/diagnostic.h"
#include "adql/base/value.h"
#include "adql/compiler/compile.h"
#include "base/pool.h"
#include "compiler/bound/contents.h"
#include "compiler/bound/sql_text.h"
#include "compiler/functions/function_id.h"

// The expressions of the bound tree. One that is used twice is one value: before printing, a
// repeated operand that is large or random is computed once. So a rewrite may use its operands as
// often as it likes.

namespace adql::bound {

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = pool::vector<ExprPtr>;

/// Each comment gives the node's operands, and in square brackets its Detail if it has one.
enum class Op : std::uint8_t {
  Literal,  ///< [Value] A Condition literal is 1, 0 or NULL.
  Column,   ///< [ColumnId]
  // Arithmetic. Where types are known, both operands are integers or both are doubles.
  Add,
  Subtract,
  Multiply,
  Divide,
  Negate,
  // Conditions. Only And, Or, Not and Case take conditions as operands.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  And,  ///< Two or more operands.
  Or,
  Not,
  IsNull,
  Between,  ///< value, low, high
  InList,   ///< value, then the list
  Like,     ///< text, pattern
  ILike,
  InQuery,  ///< value [QueryPtr]
  Exists,   ///< [QueryPtr]
  // Values.
  Subquery,      ///< [QueryPtr] It has one column and must give at most one row.
  Case,          ///< condition, value, condition, value... and, if the count is odd, the ELSE.
  Cast,          ///< value [perhaps Length] It has ADQL's meaning. A Condition casts to a Boolean.
  Function,      ///< arguments [Call]
  Aggregate,     ///< arguments, of which COUNT(*) has none [Call, or later Sql]
  UserFunction,  ///< arguments [UserCall]
  Random,        ///< arguments [Draw, or later Sql]
  /// Its function's arguments, then the partition's keys, then an Ordering for each sort key
  /// [Window]
  Window,
  Ordering,   ///< value [Direction]
  Sql,        ///< One operand for each slot [Sql]
  Parameter,  ///< [Parameter]
};

/// A call of a built-in function.
struct Call {
  FunctionId function;
  bool distinct = false;
  bool or_null = false;  ///< It takes the dialect's template "NAME or null".
  std::string frame;     ///< Of a shape or a match, as written; empty if it names none.
  bool operator==(const Call&) const = default;
};

/// A call of a function that is not deterministic.
struct Draw {
  FunctionId function;
  std::int64_t number = 0;  ///< Each call has its own, so that two calls are never equal.
  bool operator==(const Draw&) const = default;
};

/// A call of a function that is not built in. Its declaration, if any, is in the catalog.
struct UserCall {
  std::string name;
  bool operator==(const UserCall&) const = default;
};

/// A call of a function over a window.
struct Window {
  /// Rows, counted from the current one. An end that is missing is that of the partition.
  struct Frame {
    std::optional<std::int64_t> first, last;
    bool operator==(const Frame&) const = default;
  };
  FunctionId function;
  std::uint8_t arguments = 0;
  std::optional<Frame> frame;
  bool operator==(const Window&) const = default;
};

struct Direction {
  bool descending = false;
  bool nulls_first = false;
  bool operator==(const Direction&) const = default;
};

/// The most characters that a cast to text allows.
struct Length {
  std::int64_t characters = 0;
  bool operator==(const Length&) const = default;
};

/// A constant that is given when the statement is run.
struct Parameter {
  std::size_t index = 0;
  bool operator==(const Parameter&) const = default;
};

/// SQL for the target engine.
struct Sql {
  SqlTextPtr text;
  FunctionId function;    ///< Of the call that it spells, if any.
  std::int64_t draw = 0;  ///< Likewise Draw::number.
  bool operator==(const Sql& other) const {
    return draw == other.draw && (text == other.text || text->text == other.text->text);
  }
};

/// What a kind of expression holds besides its operands.
using Detail = std::variant<std::monostate, Value, ColumnId, QueryPtr, Call, Draw, UserCall, Length,
                            Parameter, Sql, Window, Direction>;

struct Expr {
  Op op = Op::Literal;
  Type type = Type::Unknown;
  Exprs args;
  Detail detail;
  /// The operands are known to be in the domain and the result in range, so the engine's own
  /// operator or function serves with no guard. Lowerings set it; the binder never does.
  bool in_domain = false;
  SourceRange range;

  // Filled by make().
  bool is_random = false;  ///< Holds RAND(), in a subquery or not.
  bool has_aggregate = false;
  bool has_subquery = false;
  bool has_window = false;
  bool has_column = false;  ///< Or a window, which also differs from row to row.
  std::uint32_t depth = 1;  ///< Past limits::bound_depth, make() throws Error.
  Contents contents = 0;
  std::uint64_t size = 1;  ///< Nodes when written out in full, saturating.
  std::size_t hash = 0;    ///< The same for expressions that are equal().

  // Any node may be asked these. One that has no such detail gives NULL, None or the like.
  const Value& value() const { return detail_or_blank<Value>(); }
  const QueryPtr& query() const { return detail_or_blank<QueryPtr>(); }
  const std::string& frame() const { return detail_or_blank<Call>().frame; }
  bool distinct() const { return detail_or_blank<Call>().distinct; }
  const std::string& user_function() const { return detail_or_blank<UserCall>().name; }
  const SqlText* sql() const { return detail_or_blank<Sql>().text.get(); }
  ColumnId column() const {
    const auto* id = std::get_if<ColumnId>(&detail);
    return id != nullptr ? *id : ColumnId::None;
  }
  FunctionId function() const {
    if (const auto* call = std::get_if<Call>(&detail)) return call->function;
    if (const auto* spelt = std::get_if<Sql>(&detail)) return spelt->function;
    if (const auto* over = std::get_if<Window>(&detail)) return over->function;
    return detail_or_blank<Draw>().function;
  }
  const Window& window() const { return detail_or_blank<Window>(); }
  const Direction& direction() const { return detail_or_blank<Direction>(); }
  std::int64_t draw() const { return detail_or_blank<Draw>().number; }
  std::optional<std::int64_t> length() const {
    const auto* most = std::get_if<Length>(&detail);
    return most != nullptr ? std::optional(most->characters) : std::nullopt;
  }

 private:
  template <typename T>
  static inline const T blank{};

  template <typename T>
  const T& detail_or_blank() const {
    const T* own = std::get_if<T>(&detail);
    return own != nullptr ? *own : blank<T>;
  }
};

ExprPtr make(Expr&& expr);
inline ExprPtr make(const Expr& expr) {
  return make(Expr(expr));
}

/// The same operation on equal operands. Subqueries are equal only if they are the same node.
bool equal(const ExprPtr& a, const ExprPtr& b);
bool contains(const Exprs& exprs, const ExprPtr& expr);

}  // namespace adql::bound
