#pragma once

#include <memory>
#include <string>
#include <vector>

#include "adql/compiler/syntax/parse.h"
#include "compiler/bound/tree.h"

namespace adql::binding {

/// Whether the Name or Alias node `written` refers to something called `name`.
bool refers_to(const Node& written, std::string_view name);

/// A name that a source offers.
struct Field {
  std::string name;
  const Column* stored = nullptr;  ///< A table's column, which gets an id when it is first used.
  bound::ColumnId id = bound::ColumnId::None;
  bound::ExprPtr value;  ///< In place of an id, where the field is computed.
  bool merged = false;   ///< By USING or NATURAL, so only a qualified name reaches it.
};

/// Something that names can refer to: an item of FROM, the shared columns of a join, or a match.
struct Source {
  std::string schema;
  std::string name;  ///< Its alias, or else its table's name. Empty if it cannot qualify a column.
  /// Gains columns while the block that holds it is bound.
  std::shared_ptr<bound::Relation> relation;
  pool::deque<Field> fields;
  pool::map<std::string, std::string> absent;  ///< Columns that it might have had, and why not.
  bool open = false;      ///< No schema lists its columns, so any name is taken.
  bool optional = false;  ///< An outer join may fill it with NULLs.
  bool in_star = true;    ///< A bare `*` takes its fields.
  /// Under a NATURAL join that the engine resolves, so only a qualified name reaches it.
  bool qualified_only = false;
  SourceRange range;
  std::size_t number = 0;

  bool is_join() const { return relation && relation->kind == bound::Relation::Kind::Join; }
  /// The field that a Name node refers to, or null. Throws Error if there are several.
  Field* find(const Node& written);
};

using Sources = pool::vector<Source*>;

enum class Clause { On, Where, GroupBy, Items, Having, OrderBy };

/// The names that one SELECT can see.
struct Scope {
  Scope* outer = nullptr;
  Sources visible;  ///< In the order of `*`. Within ON, only the two sides of that join.
  Clause clause = Clause::On;
  const Node* select = nullptr;                    ///< Null around a set operation.
  bound::Query* query = nullptr;                   ///< The block as far as it has been bound.
  pool::map<const Node*, bound::ExprPtr> matches;  ///< Each XMATCH is bound once, perhaps early.
  Sources dropouts;
  bound::Relations bare_joins;
};

}  // namespace adql::binding
