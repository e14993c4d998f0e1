#include "runtime/duck/database.h"

#include <fmt/core.h>

#include <new>
#include <sstream>

#include "base/text.h"
#include "runtime/duck/vectors.h"

namespace adql::duck {
namespace {

/// Parts the code, the message, the hint and the file of one of our own failures.
constexpr char failure_mark = '\x1e';

[[noreturn]] void throw_out_of_memory(std::string_view cause) {
  throw Error("out-of-memory"_code, fmt::format("the query needs more memory: {}", cause),
              "give it more with --memory, or fewer --threads");
}

std::vector<std::string> parts_of(std::string_view message) {
  std::vector<std::string> parts;
  std::istringstream text{std::string(message)};
  for (std::string part; std::getline(text, part, failure_mark);) parts.push_back(part);
  return parts;
}

[[noreturn]] void throw_failure(duckdb_error_type type, std::string_view whole) {
  const std::vector<std::string> parts = parts_of(whole);
  if (parts.size() >= 5 && parts[0].ends_with("Error: "))
    throw Error::in_file({parts[1]}, parts[4], 0, parts[2], parts[3]);
  // Later lines quote our SQL, or suggest settings that users cannot reach.
  const std::string_view line = whole.substr(0, whole.find('\n'));
  const auto says = [&](std::string_view words) { return line.find(words) != std::string::npos; };
  const std::string cause(line.substr(says("Error: ") ? line.find("Error: ") + 7 : 0));
  if (says("/duckdb_temp_") || says("failed to offload")) {
    throw Error(
        "cannot-spool"_code,
        fmt::format("cannot keep rows in a temporary file: {}",
                    says("offload") ? "the disk is full" : line.substr(line.rfind(": ") + 2)),
        "set TMPDIR to a folder with more room, or raise --memory");
  }
  if (type == DUCKDB_ERROR_OUT_OF_MEMORY) throw_out_of_memory(cause);
  if (says("More than one row") || says("more than one row")) {
    throw Error("subquery-rows"_code, "a subquery that is used as a value gave more than one row",
                "add TOP 1 with an ORDER BY, or use IN");
  }
  const bool is_conversion = type == DUCKDB_ERROR_CONVERSION;
  if (type == DUCKDB_ERROR_OUT_OF_RANGE || cause.starts_with("overflow") ||
      (is_conversion && says("out of range"))) {
    throw Error("overflow"_code, cause);
  }
  if (is_conversion) throw Error("bad-stored-value"_code, cause);
  throw EngineError("engine-failed"_code, "DuckDB: " + cause);
}

std::string marked(const Error& error) {
  const Diagnostic& fault = error.diagnostic();
  return fmt::format("{0}{1}{0}{2}{0}{3}{0}{4}{0}", failure_mark, fault.code, fault.message,
                     fault.hint, fault.file);
}

void check(duckdb_result* result) {
  if (const char* message = duckdb_result_error(result))
    throw_failure(duckdb_result_error_type(result), message);
}

}  // namespace

Database::Database(const std::string& path, Settings settings) {
  // 1.4 lacks settings that we need, and 2.0.0 gives wrong rows for some uses of NOT IN.
  if (const std::string_view version = duckdb_library_version(); !version.starts_with("v1.5.")) {
    throw EngineError("engine-failed"_code,
                      fmt::format("adqlc needs DuckDB 1.5, but has found {}", version));
  }
  // The last would keep a copy of each file in memory, beside the system's own.
  for (const char* name : {"autoinstall_known_extensions", "autoload_known_extensions",
                           "allow_community_extensions", "enable_external_file_cache"}) {
    settings[name] = "false";
  }
  Handle<duckdb_config, duckdb_destroy_config> config;
  if (duckdb_create_config(config.address()) != DuckDBSuccess) throw std::bad_alloc();
  for (const auto& [name, value] : settings) {
    if (duckdb_set_config(config.get(), name.c_str(), value.c_str()) != DuckDBSuccess)
      throw EngineError("engine-failed"_code, fmt::format("DuckDB refuses {} = {}", name, value));
  }
  char* message = nullptr;
  const duckdb_state state =
      duckdb_open_ext(path.c_str(), handle_.address(), config.get(), &message);
  const std::unique_ptr<char, decltype(&duckdb_free)> owned(message, duckdb_free);
  if (state != DuckDBSuccess) throw_failure(DUCKDB_ERROR_IO, message);
}

bool Result::next_batch(Batch& batch) {
  const Handle<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk(
      duckdb_fetch_chunk(result_.get()));
  check(result_.address());
  if (chunk.get() == nullptr) return false;
  batch.rows = duckdb_data_chunk_get_size(chunk.get());
  batch.columns.resize(duckdb_data_chunk_get_column_count(chunk.get()));
  for (std::size_t i = 0; i < batch.columns.size(); ++i)
    batch.columns[i] = to_array(duckdb_data_chunk_get_vector(chunk.get(), i), batch.rows);
  return batch.rows > 0;
}

Connection::Connection(const Database& database) {
  if (duckdb_connect(database.get(), handle_.address()) != DuckDBSuccess) throw std::bad_alloc();
}

void Connection::execute(const std::string& statements) {
  Handle<duckdb_result, duckdb_destroy_result> result;
  duckdb_query(get(), statements.c_str(), result.address());
  check(result.address());
}

std::unique_ptr<Result> Connection::stream(const std::string& query) {
  auto rows = std::make_unique<Result>();
  if (duckdb_prepare(get(), query.c_str(), rows->statement_.address()) != DuckDBSuccess)
    throw_failure(DUCKDB_ERROR_INVALID, duckdb_prepare_error(rows->statement_.get()));
  duckdb_execute_prepared_streaming(rows->statement_.get(), rows->result_.address());
  check(rows->result_.address());
  return rows;
}

std::vector<Row> Connection::select(const std::string& query) {
  const std::unique_ptr<Result> result = stream(query);
  std::vector<Row> rows;
  for (Batch batch; result->next_batch(batch);) {
    for (std::size_t i = 0; i < batch.rows; ++i) batch.get(i, rows.emplace_back());
  }
  return rows;
}

std::string current_failure() {
  try {
    try {
      throw;
    } catch (const std::bad_alloc&) {
      throw_out_of_memory("the system has no more");
    }
  } catch (const Error& error) {
    return marked(error);
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::string failure_in_sql(const Error& error) {
  return fmt::format("error({})", quoted_text(marked(error)));
}

std::string name_in_sql(std::string_view name) {
  return '"' + replace_all(name, "\"", "\"\"") + '"';
}

std::string list_in_sql(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted;
  quoted.reserve(texts.size());
  for (const std::string& text : texts) quoted.push_back(quoted_text(text));
  return "[" + join(quoted, ", ") + "]";
}

}  // namespace adql::duck
