#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "plan/placement/workspace.h"

// Decides where each part of a query runs. A query that one site can run stays whole. Any other is
// built up from pieces: each table with its own conditions, then joined one at a time at whichever
// site moves the fewest rows. The scratch database can run anything, so there is always a plan.

namespace adql::planning {

/// Part of a FROM clause, with the conditions that have been applied to it so far.
struct Piece {
  bound::RelationPtr from;
  Site site = nullptr;
  Size size;
  bound::Exprs where;
  /// What conditions still pending say of these rows: worth testing only before they travel.
  bound::Exprs implied;
  std::shared_ptr<const Piece> seed;  ///< The piece that a chain of joins began with.
};

/// What a block has still to do.
struct Pending {
  bound::Exprs conditions;
  bound::QueryPtr head;  ///< The block with no FROM and no WHERE; null inside an outer join.
};

/// Says that only rows which meet `conditions` with some row of `driver` can matter.
struct Relevance {
  const Piece* driver = nullptr;
  bound::Exprs conditions;
};

/// SELECT columns FROM the piece.
bound::Query rows_of(const bound::Program& program, const Piece& piece);

class Placer {
 public:
  explicit Placer(Workspace& space) : space_(space) {}

  /// The query, which is not correlated, with a site that has all that it now reads.
  Fragment place(const bound::QueryPtr& query);
  /// The query, with whatever it reads from other sites made an input. `outer` has the rows that it
  /// is correlated with, if they are known.
  bound::QueryPtr bring(const bound::QueryPtr& query, Site site, const Piece* outer = nullptr);

 private:
  using RowsBySite = std::map<Site, double>;
  /// Does one step at a site, changing what is pending.
  using Step = std::function<Piece(Site, Pending&)>;

  // placer.cpp
  Fragment place_anew(const bound::QueryPtr& query);
  Fragment finish(const Piece& piece, const bound::QueryPtr& head);
  Piece with_top(const Piece& piece, const bound::Query& head);
  bound::QueryPtr bring_tables(const bound::QueryPtr& query, Site site, const Piece* outer);
  bound::ExprPtr bring(const bound::ExprPtr& expr, Site site, const Piece* outer);
  RowsBySite rows_read_by(const bound::Exprs& exprs);
  std::vector<Site> sites_to_try(const Piece& piece, const bound::Exprs& exprs);

  // joins.cpp
  Piece place_from(const bound::RelationPtr& from, Pending& own, bound::Exprs& offered);
  Piece place_part(const bound::RelationPtr& part, bound::Exprs& conditions);
  Piece place_outer_join(const bound::Relation& join, bound::Exprs& conditions);
  std::vector<Piece> join_neighbours(std::vector<Piece> pieces, bound::Exprs& conditions);
  Piece chain(std::vector<Piece> pieces, Pending& pending);
  Piece join(const Piece& left, const Piece& right, Pending& pending);
  std::vector<Site> sites_for_join(const Piece& left, const Relevance& of_left, const Piece& right,
                                   const Relevance& of_right, Size joined) const;

  // pieces.cpp
  bool runs(const Piece& piece) const;
  bool can_move(const Piece& piece) const;
  Piece first_that_runs(const std::vector<Site>& sites, Pending& pending, const Step& step) const;
  void absorb(Piece& piece, bound::Exprs& conditions);
  Piece apply_first(const Piece& piece, Pending& pending);
  Fragment fragment_of(const Piece& piece, std::vector<bound::ColumnId>& columns);
  Piece move(const Piece& piece, Site site, Pending& pending);

  // narrowing.cpp
  double cost_of_fetching(const Piece& piece, const Relevance& relevance) const;
  Piece fetch(const Piece& piece, Site site, const Relevance& relevance, Pending& pending);
  std::optional<Piece> fetch_by_upload(const Piece& piece, Site site, const Relevance& relevance);
  std::optional<Piece> fetch_in_batches(const Piece& piece, Site site, const Relevance& relevance);

  Workspace& space_;
  std::map<bound::QueryPtr, Fragment> placed_;
};

/// Computed shapes exist only while a query is compiled, so rows that hold one cannot travel.
bool gives_computed_shapes(const bound::QueryPtr& query);

}  // namespace adql::planning
