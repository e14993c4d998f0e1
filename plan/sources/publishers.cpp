#include "plan/sources/publishers.h"

#include <fmt/core.h>

#include <tuple>

#include "adql/compiler/compile.h"
#include "base/text.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/match/match.h"
#include "plan/placement/conditions.h"
#include "plan/sources/implication.h"
#include "plan/sources/lost_rows.h"
#include "plan/sources/published_tables.h"
#include "plan/sources/table_names.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

struct Publisher {
  Site site;
  std::shared_ptr<const Table> table;
  const Publication* publication;  ///< Null for an archive's own table, of which nothing is said.
  ExprPtr view;                    ///< Null if it is complete.

  bool forgets() const { return publication && !publication->retention.empty(); }
  ExprPtr holds() const { return view ? view : truth(true); }
};
using Publishers = std::vector<Publisher>;

Publishers publishers_of(const Workspace& space, const std::shared_ptr<const Table>& table) {
  const Catalog& catalog = space.context.options.catalog;
  Publishers found;
  for (const Archive& archive : space.federation.archives) {
    if (archive.catalog.tables.empty()) continue;
    for (const Publication& publication : archive.publications) {
      if (find_table(catalog, publication.archive, publication.name) != table) continue;
      found.push_back(
          {&archive, find_table(catalog, archive.node.archive, publication.table), &publication});
    }
  }
  const Site home = space.federation.find(table->archive);
  const bool is_stored = home && find_table(home->catalog, "", qualified_name(*table));
  if (!found.empty() && is_stored && std::ranges::count(found, table, &Publisher::table) == 0) {
    found.push_back({home, table, nullptr});
  }
  return found;
}

/// The condition, and what it implies in terms that a view can be compared with: a position that is
/// tested is not NULL, and a cone spans a range of declinations.
Exprs facts_from(const Program& program, const ExprPtr& condition, const ColumnSet& columns) {
  Exprs facts{condition};
  const auto is_known = [&](const ExprPtr& value) { facts.push_back(negation(is_null(value))); };
  for (const match::Bound& bound : match::bounds_in(condition)) {
    for (const match::Member& member : match::members_of(bound.match)) {
      is_known(member.lon);
      is_known(member.lat);
    }
  }
  const auto near = proximity_in(program, condition, columns);
  if (!near) return facts;
  is_known(near->lon);
  is_known(near->lat);
  const auto lat = constant_number(near->other_lat);
  if (const auto radius = constant_number(near->radius); lat && radius) {
    constexpr double rounding = 1e-9;
    facts.push_back(operation(
        Op::Between, Type::Condition,
        {near->lat, number(*lat - *radius - rounding), number(*lat + *radius + rounding)}));
  }
  return facts;
}

/// True if the condition compares a column with a constant, such as 17.1, that no REAL equals.
bool tests_inexact_real(const ExprPtr& condition, ColumnId id) {
  const auto is_column = [&](const ExprPtr& one) {
    return one->op == Op::Column && one->column() == id;
  };
  const auto is_inexact = [](const ExprPtr& one) { return nearest_real(one) != one; };
  bool found = false;
  visit(condition, [&](const ExprPtr& node) {
    found |= node->type == Type::Condition && std::ranges::any_of(node->args, is_column) &&
             std::ranges::any_of(node->args, is_inexact);
    return !found;
  });
  return found;
}

/// Chooses the publishers for one use of a published table.
class PublisherChoice {
 public:
  PublisherChoice(Workspace& space, const Query& block, RelationPtr leaf, bool has_match)
      : space_(space), program_(space.program), leaf_(std::move(leaf)), has_match_(has_match) {
    for (const ColumnId id : leaf_->columns) columns_[program_.info(id).column.name] = id;
    for (const ExprPtr& condition : conditions_over(block, leaf_)) {
      for (ExprPtr& fact : facts_from(program_, condition, columns_in(leaf_))) {
        facts_.push_back(std::move(fact));
      }
    }
    filters_ = conditions_on(block, leaf_);
  }

  RelationPtr choose(Publishers all, bool loss_is_wrong) {
    for (Publisher& publisher : all) publisher.view = bind_view(publisher);
    // At equal distances a partial publisher comes first, since its table is the smaller.
    std::ranges::stable_sort(all, {}, [](const Publisher& one) {
      return std::tuple(one.site->distance, one.view == nullptr);
    });
    const auto alone = std::ranges::find_if(all, [&](const Publisher& one) { return !gap({one}); });
    if (alone != all.end()) return read({*alone});

    Publishers chosen = all;
    std::erase_if(chosen, [&](const Publisher& one) { return !may_share_rows(one, {}); });
    if (const std::optional<std::string> missing = gap(chosen)) {
      report_gap(*missing, loss_is_wrong);
      std::stable_partition(chosen.begin(), chosen.end(),
                            [](const Publisher& one) { return !one.forgets(); });
      return read(chosen.empty() ? Publishers{all.front()} : chosen);
    }
    for (std::size_t i = chosen.size(); i-- > 0;) {
      Publishers fewer = chosen;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (!gap(fewer)) chosen = std::move(fewer);
    }
    // If the conditions contradict one another, any will do.
    return read(chosen.empty() ? Publishers{all.front()} : chosen);
  }

 private:
  /// Describes a row that the query may need and none of these holds; nothing if there is none.
  std::optional<std::string> gap(const Publishers& publishers) const {
    Exprs views;
    for (const Publisher& one : publishers) {
      if (!one.forgets()) views.push_back(one.holds());
    }
    return find_row(program_, facts_, views);
  }

  bool may_share_rows(const Publisher& one, const ExprPtr& other) const {
    Exprs all = facts_;
    all.push_back(one.holds());
    if (other) all.push_back(other);
    return find_row(program_, all, {}).has_value();
  }

  void report_gap(const std::string& row, bool loss_is_wrong) {
    const std::string message = fmt::format(
        "no publisher is sure to hold {} rows of {}:{}{}, so the answer may be {}",
        row.empty() ? "all" : "the", leaf_->table->archive, leaf_->table->name,
        row.empty() ? "" : " such as those where " + row, loss_is_wrong ? "wrong" : "incomplete");
    const Code code = loss_is_wrong ? "wrong-answer"_code : "incomplete-answer"_code;
    if (!space_.options.allow_partial) {
      throw Error(code, leaf_->range, message,
                  "narrow the query to what they hold, or accept this with --allow-partial");
    }
    space_.context.diagnostics.warning(code, leaf_->range, message);
    space_.partial.push_back(message);
  }

  ExprPtr bind_view(const Publisher& publisher) {
    if (!publisher.publication || publisher.publication->view.empty()) return nullptr;
    const std::string& text = publisher.publication->view;
    Table table = *leaf_->table;
    table.name = "t";
    const CompileOptions options{.catalog = {{std::make_shared<Table>(table)}, {}, {}, true}};
    Context context{options};
    Parsed parsed = parse_expression(text);
    if (parsed.tree) parsed = parse("SELECT 1 FROM t WHERE " + text);
    context.diagnostics = parsed.diagnostics;
    const auto view = parsed.tree ? bind(*parsed.tree, context) : std::nullopt;
    if (!view || view->result->is_random || view->result->where->has_subquery) {
      throw Error(
          "bad-federation"_code,
          fmt::format("the view \"{}\" of {} is wrong: {}", text, publisher.site->node.archive,
                      view ? "it may test only its own row" : context.diagnostics[0].message));
    }
    Substitution ours;
    for (const ColumnId theirs : view->result->from->columns) {
      const auto [entry, is_new] = columns_.emplace(view->info(theirs).column.name, ColumnId::None);
      if (is_new) entry->second = program_.add_column(view->info(theirs));
      ours[theirs] = column(program_, entry->second);
    }
    return fold(substitute(view->result->where, ours));
  }

  void refuse_conflict(const Publisher& publisher, const std::string& conflict) const {
    if (conflict.empty()) return;
    throw Error("bad-federation"_code, leaf_->range,
                fmt::format("{} publishes {}, but {}", publisher.site->node.archive,
                            leaf_->table->name, conflict),
                "give its publishers the same metadata, or query their own tables");
  }

  /// The publisher's rows that pass, with the columns of the leaf.
  QueryPtr select_from(const Publisher& publisher, const Exprs& conditions) {
    Relation from{.alias = leaf_->alias, .range = leaf_->range, .table = publisher.table};
    const Table& published = *leaf_->table;
    if (columns_.contains(published.match.lon) || columns_.contains(published.match.lat) ||
        has_match_) {
      refuse_conflict(publisher, position_conflict(published, *publisher.table, has_match_));
    }
    Substitution theirs;
    for (const auto& [name, id] : columns_) {
      const auto& stored = publisher.table->columns;
      const auto found = std::ranges::find_if(stored, [&, &wanted = name](const Column& one) {
        return equal_ignoring_case(one.name, wanted);
      });
      if (found == stored.end()) refuse_conflict(publisher, "without its column " + name);
      const Column wanted = program_.info(id).column;
      refuse_conflict(publisher, column_conflict(published, wanted, *found));
      // This publisher would round the constant to REAL, and the others would not.
      if (found->type == Type::Real && wanted.type != Type::Real &&
          tests_inexact_real(all_of(conditions), id)) {
        refuse_conflict(publisher, name + " is REAL only there, so a test of it has two meanings");
      }
      ColumnInfo info{*found};
      if (info.column.frame.empty()) info.column.frame = wanted.frame;
      from.columns.push_back(program_.add_column(std::move(info)));
      theirs[id] = cast(column(program_, from.columns.back()), wanted.type);
    }
    Query query = select_columns(program_, make(std::move(from)), leaf_->columns);
    if (query.items.empty()) query.items.push_back({integer(1), "one"});
    query.where = all_of(conditions);
    return substitute(make(std::move(query)), theirs);
  }

  /// Each publisher gives the rows of its view that no earlier one has given.
  RelationPtr read(const Publishers& chosen) {
    Query merged{.set_op = SetOp::Union};
    std::vector<std::string> names;
    for (const Publisher& publisher : chosen) {
      Exprs conditions = filters_;
      if (chosen.size() > 1) conditions.push_back(publisher.view);
      for (const Publisher* earlier = chosen.data(); earlier != &publisher; ++earlier) {
        if (!may_share_rows(publisher, earlier->holds())) continue;
        conditions.push_back(compare(
            Op::Equal, bound::choose(earlier->holds(), integer(1), integer(0)), integer(0)));
      }
      merged.operands.push_back(select_from(publisher, conditions));
      names.push_back(publisher.site->node.archive);
    }
    space_.context.explain("choose-publishers",
                           fmt::format("{}:{} is read from {}", leaf_->table->archive,
                                       leaf_->table->name, join(names, " and ")));
    Relation result{.kind = Relation::Kind::Subquery,
                    .alias = leaf_->alias,
                    .columns = leaf_->columns,
                    .range = leaf_->range};
    if (result.columns.empty()) result.columns.push_back(program_.add_column("one", Type::Integer));
    result.query = chosen.size() == 1 ? merged.operands[0] : make(std::move(merged));
    return make(std::move(result));
  }

  Workspace& space_;
  Program& program_;
  RelationPtr leaf_;
  bool has_match_;                           ///< Anywhere in the query.
  std::map<std::string, ColumnId> columns_;  ///< Those that the query or a view uses.
  Exprs facts_;
  Exprs filters_;
};

}  // namespace

bool choose_publishers(Workspace& space) {
  const auto publishes = [](const Archive& archive) { return !archive.publications.empty(); };
  if (std::ranges::none_of(space.federation.archives, publishes)) return false;
  const std::set<RelationPtr> sensitive = tables_sensitive_to_loss(space.program);
  bool has_match = false;
  rewrite_expressions(space.program, [&](const ExprPtr& node) {
    has_match |= match::is_match(node);
    return node;
  });
  bool changed = false;
  rewrite_leaves(space.program, [&](const Query& block, const RelationPtr& leaf) {
    const Publishers all = leaf->table ? publishers_of(space, leaf->table) : Publishers{};
    if (all.empty()) return leaf;
    changed = true;
    return PublisherChoice(space, block, leaf, has_match).choose(all, sensitive.contains(leaf));
  });
  return changed;
}

}  // namespace adql::planning
