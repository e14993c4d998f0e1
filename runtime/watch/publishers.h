#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/watch/source.h"
#include "runtime/watch/state.h"

namespace adql::watch {

/// The stored tables from which one poll reads a stream: its own table, or those of its publishers
/// that answer and are needed. Its calls throw Error.
class Publishers {
 public:
  /// Chooses for queries that need the rows of the last `age` seconds, and changes
  /// `poll.federation` so that the planner reads just the chosen tables.
  Publishers(PollContext& poll, const Stream& stream, double age);

  std::vector<Source>& sources() { return sources_; }
  const std::vector<Source>& sources() const { return sources_; }
  Type cursor_type() const { return cursor_type_; }
  /// False if the stream is simply one archive's table.
  bool are_declared() const { return are_declared_; }
  /// A publisher that is needed and down, if any. What it holds will be read when it is back.
  const std::string& missing() const { return missing_; }
  bool forget_rows() const;
  /// If a publisher may have dropped rows since `before` that nobody read, the seconds for which it
  /// keeps rows.
  std::optional<double> gap_after(const Reading& before, double now);

  /// Tells a planner that only so many of the rows will be read, which no sky index can find.
  void expect_rows(Federation& federation, std::int64_t rows) const;
  /// Makes these publishers seem to lack nothing, so that a planner reports only on other tables.
  void assume_complete(Federation& federation) const;

 private:
  struct Candidate {
    Archive* archive;
    Publication* publication;  ///< Null if there are no declared publishers.
    double retention;          ///< Seconds.
  };

  bool is_ours(const Publication& publication) const;
  std::vector<Candidate> find_candidates();
  void choose(double age);
  void read_from(const Candidate& candidate);
  const std::string& table_at(const Candidate& candidate) const;

  PollContext& poll_;
  Stream stream_;
  Type cursor_type_ = Type::Unknown;
  bool are_declared_ = false;
  std::vector<Source> sources_;
  std::vector<Candidate> chosen_;  ///< One for each source.
  std::string missing_;
  bool cover_stream_ = true;  ///< The chosen hold all the rows that any of the queries needs.
};

}  // namespace adql::watch
