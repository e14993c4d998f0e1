#include "runtime/engines/odbc/odbc.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "adql/plan/exec_plan.h"
#include "base/text.h"
#include "plan/passwords.h"
#include "runtime/engines/mysql/mysql.h"
#include "runtime/engines/odbc/bulk_insert.h"
#include "runtime/engines/odbc/cursor.h"
#include "runtime/engines/odbc/tsql_catalog.h"
#include "runtime/engines/postgres/postgres.h"
#include "schema/lists.h"

namespace adql {
namespace odbc {
namespace {

/// What differs between the engines that ODBC may lead to.
struct EngineFacts {
  std::string_view name;
  std::string_view sign;  ///< How the name that it gives may start, in lower case.
  std::string_view dialect;
  std::vector<std::string> (*session)();
  std::string (*column_type)(Type);
  Catalog (*read_catalog)(Database&) = nullptr;  ///< Without it, ODBC's own functions are asked.
  std::string_view default_schema;               ///< The query for that, in that case.
  std::string_view analyse;
  bool stores_infinity = false;
  bool knows_lengths = true;  ///< Its driver does not guess at the length of computed text.
};

std::string tsql_column_type(Type type, std::string_view dialect, std::string_view text) {
  if (type == Type::Boolean) return "BIT NULL";
  const auto& names = find_dialect(dialect).type_names;
  const auto named = names.find(type == Type::Number ? Type::Double : type);
  return fmt::format("{} NULL", type == Type::Text || named == names.end() ? text : named->second);
}

constexpr auto engines = std::to_array<EngineFacts>({
    {.name = "PostgreSQL",
     .sign = "postgres",
     .dialect = "postgres",
     .session = postgres_session,
     .column_type = postgres_column_type,
     .read_catalog = read_postgres_catalog,
     .analyse = "ANALYZE {}",
     .stores_infinity = true,
     .knows_lengths = false},
    {.name = "MariaDB",
     .sign = "mariadb",
     .dialect = "mysql",
     .session = [] { return mysql_session(true); },
     .column_type = [](Type type) { return mysql_column_type(type, true); },
     .read_catalog = read_mysql_catalog,
     .analyse = "ANALYZE TABLE {}"},
    {.name = "MySQL",
     .sign = "mysql",
     .dialect = "mysql",
     .session = [] { return mysql_session(false); },
     .column_type = [](Type type) { return mysql_column_type(type, false); },
     .read_catalog = read_mysql_catalog,
     .analyse = "ANALYZE TABLE {}"},
    {.name = "SQL Server",
     .sign = "microsoft sql server",
     .dialect = "sqlserver",
     .session = []() -> std::vector<std::string> {
       return {"SET NOCOUNT ON",
               "SET ANSI_NULLS ON",
               "SET ANSI_WARNINGS ON",
               "SET ARITHABORT ON",
               "SET CONCAT_NULL_YIELDS_NULL ON",
               "SET TEXTSIZE 2147483647"};
     },
     // A temporary table would otherwise have the server's collation, and clash with stored text.
     .column_type =
         [](Type type) {
           return tsql_column_type(type, "sqlserver", "NVARCHAR(MAX) COLLATE DATABASE_DEFAULT");
         },
     .default_schema = "SELECT SCHEMA_NAME()"},
    // FreeTDS calls it "SQL Server", which was its name before Microsoft's was.
    {.name = "Sybase ASE",
     .sign = "sql server|adaptive server|ase",
     .dialect = "sybase",
     .session = []() -> std::vector<std::string> {
       return {"SET NOCOUNT ON", "SET STRING_RTRUNCATION ON", "SET DATEFORMAT ymd",
               "SET TEXTSIZE 2147483647"};
     },
     // A BIT cannot be NULL there.
     .column_type =
         [](Type type) {
           return tsql_column_type(type == Type::Boolean ? Type::SmallInt : type, "sybase",
                                   "VARCHAR(1000)");
         },
     .default_schema = "SELECT 'dbo'",
     .analyse = "UPDATE STATISTICS {}"},
});

/// The message of unixODBC names no package.
[[noreturn]] void throw_missing_driver(const std::string& url, const Complaint& fault) {
  throw Error(
      "no-odbc-driver"_code,
      fmt::format("cannot open {}: {}", without_password(url), fault.message),
      "install the driver: Debian's packages are odbc-postgresql, odbc-mariadb, and tdsodbc "
      "for SQL Server and Sybase; `odbcinst -q -d` lists their names");
}

class Connection {
 public:
  Connection(const std::string& connection_string, const std::string& url) {
    SQLSetConnectAttr(handle.get(), SQL_ATTR_LOGIN_TIMEOUT, as_attribute(10), 0);
    WideText wide = widened(connection_string);
    if (SQL_SUCCEEDED(SQLDriverConnectW(handle.get(), nullptr, wide.data(), SQL_NTS, nullptr, 0,
                                        nullptr, SQL_DRIVER_NOPROMPT))) {
      return;
    }
    const Complaint fault = handle.complaint();
    if (fault.sqlstate == "IM002" || fault.message.starts_with("Can't open lib"))
      throw_missing_driver(url, fault);
    throw_connection_failure(url, fault.message);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { SQLDisconnect(handle.get()); }

  std::string info(SQLUSMALLINT key) const {
    std::array<char, 256> text{};
    SQLGetInfo(handle.get(), key, text.data(), text.size(), nullptr);
    return text.data();
  }

  Handle environment{SQL_HANDLE_ENV};
  Handle handle{SQL_HANDLE_DBC, &environment};
};

const EngineFacts& facts_of(const Connection& connection, const std::string& url) {
  const std::string name = connection.info(SQL_DBMS_NAME);
  const std::string said = to_lower(name);
  const auto* const found = std::ranges::find_if(engines, [&](const EngineFacts& facts) {
    return std::ranges::any_of(split_list(facts.sign, '|'),
                               [&](const std::string& sign) { return said.starts_with(sign); });
  });
  if (found != engines.end()) return *found;
  throw Error("unknown-dialect"_code, fmt::format("{} leads to {}, for which there is no dialect",
                                                  without_password(url), name));
}

class OdbcDatabase final : public Database {
 public:
  OdbcDatabase(const std::string& connection_string, const std::string& url)
      : connection_(connection_string, url),
        facts_(facts_of(connection_, url)),
        dialect_(find_dialect(facts_.dialect)) {}

  void set_up_session() {
    for (const std::string& statement : facts_.session()) run(statement);
  }

  std::string dialect() const override { return dialect_.name; }
  void state_limits(PlanNode& node) const override { node.dialect = dialect_.name; }

 private:
  /// It is the one that interrupt() stops.
  std::shared_ptr<Statement> new_statement() {
    auto statement = std::make_shared<Statement>(connection_.handle, facts_.name);
    const std::lock_guard lock(mutex_);
    running_ = statement;
    return statement;
  }

  NewStatement statements() {
    return [this] { return new_statement(); };
  }

  Catalog read_catalog() override {
    if (facts_.read_catalog != nullptr) return facts_.read_catalog(*this);
    const std::vector<Row> schema = select(std::string(facts_.default_schema), 1);
    return list_tsql_tables(statements(), text_in(schema.at(0).at(0)));
  }

  void infer_types(Table& table) override {
    if (facts_.read_catalog == nullptr) describe_tsql_table(statements(), table);
  }

  void run(const std::string& sql) override {
    const std::shared_ptr<Statement> statement = new_statement();
    statement->execute(sql);
    statement->finish();
  }

  std::unique_ptr<Cursor> open(const std::string& sql,
                               const std::vector<Column>& columns) override {
    std::shared_ptr<Statement> statement = new_statement();
    statement->execute(sql);
    return cursor_of(std::move(statement), columns, facts_.knows_lengths);
  }

  std::string quote(std::string_view name) const override { return dialect_.quote(name); }
  std::string column_type(Type type) const override { return facts_.column_type(type); }

  void insert(const Table& table, RowReader& rows) override {
    bulk_insert(statements(), temporary_name(table), table, rows, facts_.stores_infinity);
  }

  /// Most of these engines cannot index text that may have any length.
  std::string index_statement(const Table& table, std::size_t index) const override {
    const auto is_number = [&](const std::string& name) {
      return is_numeric(std::ranges::find(table.columns, name, &Column::name)->type);
    };
    return std::ranges::all_of(table.indexes[index].columns, is_number)
               ? Database::index_statement(table, index)
               : "";
  }

  std::string analyse_statement(const Table& table) const override {
    return fmt::format(fmt::runtime(facts_.analyse), temporary_name(table));
  }

  void interrupt() override {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Statement> statement = running_.lock();
    lock.unlock();
    if (statement) SQLCancel(statement->get());
  }

  Connection connection_;
  const EngineFacts& facts_;
  const Dialect& dialect_;
  std::mutex mutex_;
  std::weak_ptr<Statement> running_;
};

}  // namespace
}  // namespace odbc

std::unique_ptr<Engine> connect_odbc(const std::string& connection_string, const std::string& url) {
  auto engine = std::make_unique<odbc::OdbcDatabase>(connection_string, url);
  engine->set_up_session();
  return engine;
}

}  // namespace adql
