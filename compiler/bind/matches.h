#pragma once

#include "compiler/bind/functions.h"

// Binding XMATCH and its relatives. compiler/match/match.h describes what comes out.

namespace adql::binding {

// xmatch.cpp
/// Binds each XMATCH(... INTO m) under `node` now, so that m is known wherever it is used.
void declare_matches(Binder& binder, const Node& node);
ExprPtr bind_xmatch(Binder& binder, const Node& xmatch);
/// An XMATCH that is the argument of something else, where one member is enough.
ExprPtr bind_inner_match(Binder& binder, const Node& xmatch);
/// The key for GROUP BY XMATCH(a) < limit; a null pointer if `key` is anything else.
ExprPtr bind_friends(Binder& binder, const Node& key);

// finish_matches.cpp
/// Once a block is bound: draws the members' random numbers, turns drop-outs into NOT EXISTS, and
/// warns of limits that lose many true matches.
void finish_matches(Binder& binder, bound::Query& query);

// lineage.cpp
/// Gives each reference a column for each item that its definition has gained.
void widen_references(bound::Program& program);

// or_trap.cpp
/// Reports `p OR q AND XMATCH(...) < limit` in a condition of WHERE or ON.
void check_or_trap(Binder& binder, const Node& condition);

// match_functions.cpp
/// BEST BY's value, with the columns of `rivals` that break ties.
ExprPtr rank_partners(Binder& binder, const Node& node, const Sources& rivals);
/// For the functions whose arguments are members and not values; else a null pointer.
ExprPtr bind_member_function(Binder& binder, const Node& call);
/// Where a row moves to its partner's epoch, its place depends on the partner, so a bound on
/// DISTANCE(a, b) cannot narrow a search. A bound on an XMATCH can. This gives one that holds
/// whenever `distance` is within a constant `radius`, or a null pointer if none is needed.
ExprPtr match_implied_by(Binder& binder, const Node& distance, const ExprPtr& radius);
ExprPtr xmatch_limit(Binder& binder, Call call);

// epoch_propagation.cpp
ExprPtr propagate_position(Binder& binder, Call call);
/// The array of all six parameters.
ExprPtr propagate_all(Binder& binder, Call call);

}  // namespace adql::binding
