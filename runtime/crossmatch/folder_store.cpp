#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <utility>

#include "plan/join_store.h"
#include "plan/tiles/edits.h"
#include "plan/writer/adql_writer.h"
#include "runtime/crossmatch/store_kinds.h"
#include "runtime/engines/database.h"
#include "runtime/executor/file_pool.h"
#include "runtime/io/draft_folder.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/locations.h"

namespace adql::crossmatch {
namespace {

namespace fs = std::filesystem;

const std::string& made_folder(const std::string& folder) {
  std::error_code failure;
  if (fs::is_regular_file(folder, failure)) {
    throw Error("bad-store"_code, fmt::format("the store {} is a file, and not a folder", folder),
                "for a SQLite database, write sqlite:" + folder);
  }
  fs::create_directory(folder, failure);
  errno = failure.value();
  if (failure) fail_to_write(folder);
  return folder;
}

/// It is held until the file is closed, however the process ends.
std::unique_ptr<DiskFile> lock_folder(const std::string& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) fail_to_write(folder);
  auto lock = std::make_unique<DiskFile>(descriptor, folder);
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return lock;
  throw Error("bad-store"_code, fmt::format("another crossmatch is writing to {}", folder),
              "wait until it has ended");
}

/// A file appears whole or not at all, so a tile that has one is done. Only a tile with no rows
/// needs a note.
class FolderStore final : public Store {
 public:
  FolderStore(const std::string& folder, const Resources& resources,
              const Cancellation& cancellation)
      : Store(folder, notes_of_folder(made_folder(folder)), cancellation),
        lock_(lock_folder(folder)),
        resources_(resources),
        cancellation_(cancellation) {}

  bool has(const std::string& table) override {
    std::error_code ignored;
    return fs::exists(path_of(table), ignored);
  }

  std::int64_t count(const std::string& table) override {
    return open_table(path_of(table))->table().row_count.value_or(0);
  }

  std::int64_t count_distinct(const std::string& table, const std::string& column) override {
    Session session({.files = {file_input("t", path_of(table))}}, Session::Purpose::OneQuery,
                    cancellation_, {.read = {.resources = resources_}});
    const Planning planning =
        session.plan(fmt::format("SELECT COUNT(DISTINCT {}) FROM t", planning::adql_name(column)));
    if (!planning.ok()) tiles::throw_plan_fault(planning.diagnostics);
    Report report;
    return integer_in(all_rows(*session.run(planning.plan, cancellation_, report))[0][0]);
  }

  void create(const std::string& table, const std::vector<Column>& columns) override {
    DraftFolder draft(path_of(table));
    create_table(draft.path_for(part_name(0)), {.columns = columns})->finish();
    draft.finish();
  }

  void drop(const std::string& table) override {
    if (!has(table)) return;
    const ScratchFolder bin(url());
    if (bin.path().empty()) fail_to_write(url());
    move(path_of(table), bin.path() + "/dropped");
  }

  void rename(const std::string& from, const std::string& to) override {
    // The part with no rows gives the columns only until another does.
    std::error_code ignored;
    if (list_table_files(path_of(from)).size() > 1) fs::remove(path_of(from, 0), ignored);
    move(path_of(from), path_of(to));
  }

  void fill(const std::string& table, RowReader& rows) override { write(path_of(table, 1), rows); }

  void add_tile(const std::string& table, RowReader* rows, const std::string& join,
                std::size_t tile) override {
    if (rows != nullptr && write(path_of(table, tile + 1), *rows)) return;
    const std::lock_guard lock(mutex_);
    database().execute(note_of_tile(join, tile));
  }

  std::set<std::size_t> finished_tiles(const std::string& table, const std::string& join) override {
    std::set<std::size_t> tiles = Store::finished_tiles(table, join);
    for (const std::string& file : list_table_files(path_of(table))) {
      const std::string name = fs::path(file).stem();
      const std::int64_t part = parse_integer(name.substr(name.find('-') + 1)).value_or(0);
      if (part > 0) tiles.insert(static_cast<std::size_t>(part) - 1);
    }
    return tiles;
  }

 private:
  static std::string part_name(std::size_t part) { return fmt::format("part-{:06}.parquet", part); }
  std::string path_of(const std::string& table) const { return url() + "/" + table; }
  std::string path_of(const std::string& table, std::size_t part) const {
    return path_of(table) + "/" + part_name(part);
  }

  static void move(const std::string& from, const std::string& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0) fail_to_write(to);
  }

  /// With no rows, it makes no file, and returns false.
  bool write(const std::string& path, RowReader& rows) const {
    std::unique_ptr<TableWriter> file;
    for (Batch batch; rows.next_batch(batch); cancellation_.check()) {
      if (!file) file = create_table(path, rows.table());
      file->write_batch(batch);
    }
    if (file) file->finish();
    return file != nullptr;
  }

  std::unique_ptr<DiskFile> lock_;
  Resources resources_;
  const Cancellation& cancellation_;
  std::mutex mutex_;
};

}  // namespace

std::string notes_of_folder(const std::string& folder) {
  return "sqlite:" + folder + "/_adqlc.db";
}

std::unique_ptr<Store> open_folder_store(const std::string& folder, const Resources& resources,
                                         const Cancellation& cancellation) {
  return std::make_unique<FolderStore>(folder, resources, cancellation);
}

std::string attach_folder(Executor& executor, const std::string& folder,
                          const std::vector<std::string>& tables) {
  Archive archive{{.archive = std::string(store_archive)}};
  for (const std::string& table : tables) {
    const std::string path = fmt::format("{}/{}", folder, table);
    if (names_many_files(path)) archive.node.files.push_back({planning::adql_name(table), path});
  }
  for (Table& table : executor.files().describe(archive.node.files))
    add_file_table(archive.catalog, std::move(table));
  archive.catalog.complete = true;
  return executor.federation().archives.emplace_back(std::move(archive)).node.archive;
}

}  // namespace adql::crossmatch
