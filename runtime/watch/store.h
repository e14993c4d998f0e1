#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "adql/runtime/watch/watch.h"

struct sqlite3;
struct sqlite3_stmt;

namespace adql::watch {

/// A small SQLite file. Failures are thrown as Error.
class Store {
 public:
  /// Except to read, it waits until it is the only process that has the folder's store open.
  Store(const std::string& folder, Access access, const Cancellation* cancellation);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  /// One statement, with a value for each `?`.
  std::vector<Row> run(const std::string& sql, const Row& values = {});
  void run_script(const std::string& sql);
  /// The key of the row that was last inserted.
  std::int64_t last_id() const;
  /// All of `work` is kept, or none if it throws. It may be nested.
  void atomically(const std::function<void()>& work);

  [[noreturn]] void fail(std::string_view problem, std::string hint = {}) const;
  [[noreturn]] void fail_as_empty() const;

 private:
  void lock(const std::string& path, const Cancellation* cancellation);
  void close() noexcept;

  std::string path_;
  int lock_ = -1;
  sqlite3* connection_ = nullptr;
  std::map<std::string, sqlite3_stmt*> statements_;
};

}  // namespace adql::watch
