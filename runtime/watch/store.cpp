#include "runtime/watch/store.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <optional>
#include <thread>

#include "adql/base/diagnostic.h"

namespace adql::watch {
namespace {

void bind_value(sqlite3_stmt* statement, int position, const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    sqlite3_bind_int64(statement, position, *whole);
  } else if (const std::optional<double> real = nearest_double(value)) {
    sqlite3_bind_double(statement, position, *real);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    sqlite3_bind_text64(statement, position, text->data(), text->size(), SQLITE_STATIC,
                        SQLITE_UTF8);
  }
}

Value column_value(sqlite3_stmt* statement, int position) {
  switch (sqlite3_column_type(statement, position)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return std::int64_t{sqlite3_column_int64(statement, position)};
    case SQLITE_FLOAT: return sqlite3_column_double(statement, position);
    default: break;
  }
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, position));
  return std::string(bytes, bytes + sqlite3_column_bytes(statement, position));
}

}  // namespace

Store::Store(const std::string& folder, Access access, const Cancellation* cancellation)
    : path_(folder + "/watch.sqlite") {
  std::error_code error;
  if (access == Access::Create) std::filesystem::create_directories(folder, error);
  if (error) fail(error.message());
  if (access != Access::Create && !std::filesystem::exists(path_, error)) fail_as_empty();
  try {
    if (access != Access::Read) lock(folder + "/lock", cancellation);
    // A name that starts with "file:" would be taken for a URI.
    const std::string plain = std::filesystem::absolute(path_, error);
    if (sqlite3_open(plain.c_str(), &connection_) != SQLITE_OK) fail(sqlite3_errmsg(connection_));
    sqlite3_busy_timeout(connection_, 30'000);
    if (access == Access::Create) run("PRAGMA journal_mode = WAL");
    run_script("PRAGMA synchronous = FULL; PRAGMA cache_size = -32768");
  } catch (const Error&) {
    close();
    throw;
  }
}

void Store::lock(const std::string& path, const Cancellation* cancellation) {
  lock_ = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0) fail(std::strerror(errno));
  while (flock(lock_, cancellation != nullptr ? LOCK_EX | LOCK_NB : LOCK_EX) != 0) {
    if (errno != EWOULDBLOCK || cancellation == nullptr) fail(std::strerror(errno));
    cancellation->check();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

Store::~Store() {
  close();
}

void Store::close() noexcept {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  // Merging a short log into the file would cost more writes to disk than the poll's own.
  constexpr std::uintmax_t short_log = 400'000;
  std::error_code no_log;
  if (connection_ != nullptr && std::filesystem::file_size(path_ + "-wal", no_log) < short_log)
    sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  sqlite3_close_v2(connection_);
  if (lock_ >= 0) ::close(lock_);
}

void Store::fail(std::string_view problem, std::string hint) const {
  throw Error::in_file("bad-watch-state"_code, path_, 0, std::string(problem), std::move(hint));
}

void Store::fail_as_empty() const {
  fail("there are no standing queries here", "add one with `adqlc watch add`");
}

void Store::run_script(const std::string& sql) {
  if (sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    fail(sqlite3_errmsg(connection_));
}

std::int64_t Store::last_id() const {
  return sqlite3_last_insert_rowid(connection_);
}

std::vector<Row> Store::run(const std::string& sql, const Row& values) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr &&
      sqlite3_prepare_v2(connection_, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    fail(sqlite3_errmsg(connection_));
  }
  sqlite3_clear_bindings(statement);
  for (std::size_t i = 0; i < values.size(); ++i)
    bind_value(statement, static_cast<int>(i) + 1, values[i]);
  std::vector<Row> rows;
  while (sqlite3_step(statement) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(statement); ++i)
      row.push_back(column_value(statement, i));
  }
  if (sqlite3_reset(statement) != SQLITE_OK) fail(sqlite3_errmsg(connection_));
  return rows;
}

void Store::atomically(const std::function<void()>& work) {
  run("SAVEPOINT work");
  try {
    work();
    run("RELEASE work");
  } catch (...) {
    sqlite3_exec(connection_, "ROLLBACK TO work; RELEASE work", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace adql::watch
