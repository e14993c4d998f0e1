#include "runtime/engines/postgres/postgres.h"

#include <fmt/core.h>
#include <libpq-fe.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <future>
#include <thread>
#include <utility>

#include "base/text.h"
#include "plan/passwords.h"
#include "runtime/engines/cells.h"

namespace adql {
namespace {

using PostgresConnection = std::unique_ptr<PGconn, decltype(&PQfinish)>;

struct ClearResult {
  void operator()(PGresult* result) const { PQclear(result); }
};
using PostgresResult = std::unique_ptr<PGresult, ClearResult>;

[[noreturn]] void throw_postgres_failure(PGconn* connection, const PGresult* result = nullptr) {
  const char* sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string_view message = primary ? primary : PQerrorMessage(connection);
  throw_engine_failure("PostgreSQL", sqlstate ? sqlstate : "",
                       message.substr(0, message.find('\n')));
}

void discard_results(PGconn* connection) {
  while (const PostgresResult result{PQgetResult(connection)}) {
    if (PQstatus(connection) == CONNECTION_BAD) return;
  }
}

template <typename Number>
Number parse_field(std::string_view text) {
  Number number{};
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string decode_bytea(const char* text) {
  std::size_t size = 0;
  const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes(
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(text), &size), PQfreemem);
  return spell_bytes({reinterpret_cast<const char*>(bytes.get()), size});
}

/// The numbers of PostgreSQL's built-in types never change.
enum PostgresType : Oid {
  Bool = 16,
  Bytea = 17,
  Int8 = 20,
  Int2 = 21,
  Int4 = 23,
  Float4 = 700,
  Float8 = 701,
  Int2Array = 1005,
  Int4Array = 1007,
  Int8Array = 1016,
  Float4Array = 1021,
  Float8Array = 1022,
  NumericArray = 1231,
  Numeric = 1700,
};

void read_field(const PGresult* result, int position, Value& cell) {
  if (PQgetisnull(result, 0, position)) {
    cell = {};
    return;
  }
  const std::string_view text(PQgetvalue(result, 0, position),
                              static_cast<std::size_t>(PQgetlength(result, 0, position)));
  switch (PQftype(result, position)) {
    case Bool: cell = std::int64_t{text == "t"}; break;
    case Int2:
    case Int4:
    case Int8: cell = parse_field<std::int64_t>(text); break;
    case Float4: cell = double{parse_field<float>(text)}; break;
    case Float8: cell = parse_field<double>(text); break;
    case Numeric: cell = parse_decimal(text); break;
    case Bytea: cell = decode_bytea(text.data()); break;
    case Int2Array:
    case Int4Array:
    case Int8Array:
    case Float4Array:
    case Float8Array:
    case NumericArray: cell = flatten_array(text); break;
    default: assign_text(cell, text);
  }
}

class PostgresCursor : public Cursor {
 public:
  PostgresCursor(PGconn* connection, const std::string& statement) : connection_(connection) {
    // Unlike PQsendQuery, this takes one statement and no more.
    if (!PQsendQueryParams(connection, statement.c_str(), 0, nullptr, nullptr, nullptr, nullptr,
                           0)) {
      throw_postgres_failure(connection);
    }
    PQsetSingleRowMode(connection);
  }

  ~PostgresCursor() override { discard_results(connection_); }

  bool fetch(Row& row) override {
    const PostgresResult result{PQgetResult(connection_)};
    const ExecStatusType status = PQresultStatus(result.get());
    if (status == PGRES_TUPLES_OK) return false;
    if (status != PGRES_SINGLE_TUPLE) throw_postgres_failure(connection_, result.get());
    for (std::size_t i = 0; i < row.size(); ++i) {
      read_field(result.get(), static_cast<int>(i), row[i]);
    }
    return true;
  }

 private:
  PGconn* connection_;
};

void append_copy_text(std::string& buffer, const std::string& text) {
  for (const char c : text) {
    switch (c) {
      case '\\': buffer += "\\\\"; break;
      case '\t': buffer += "\\t"; break;
      case '\n': buffer += "\\n"; break;
      case '\r': buffer += "\\r"; break;
      case '\0':
        buffer += "\\000";
        break;  // The server refuses it. A raw NUL would cut the text short.
      default: buffer += c;
    }
  }
}

void append_copy_row(std::string& buffer, const Row& row) {
  for (const Value& cell : row) {
    if (const auto* text = std::get_if<std::string>(&cell)) {
      append_copy_text(buffer, *text);
    } else if (is_null(cell)) {
      buffer += "\\N";
    } else {
      append_number(buffer, cell);
    }
    buffer += '\t';
  }
  buffer.back() = '\n';
}

class Postgres final : public Database {
 public:
  explicit Postgres(PostgresConnection connection)
      : connection_(std::move(connection)),
        canceller_(PQgetCancel(connection_.get()), PQfreeCancel),
        socket_(dup(PQsocket(connection_.get()))) {
    PQsetNoticeProcessor(
        connection_.get(), [](void*, const char*) {}, nullptr);
  }

  ~Postgres() override { close(socket_); }

  void set_up_session() {
    run(join(postgres_session(), "; "));
    // So that the server stops working if this process is killed. Older servers refuse it.
    PQclear(PQexec(connection_.get(), "SET client_connection_check_interval = 1000"));
  }

  std::string dialect() const override { return "postgres"; }

 private:
  Catalog read_catalog() override { return read_postgres_catalog(*this); }

  void expect(PGresult* given, ExecStatusType wanted) {
    const PostgresResult result(given);
    const ExecStatusType status = PQresultStatus(given);
    if (status == wanted || status == PGRES_TUPLES_OK) return;
    discard_results(connection_.get());
    throw_postgres_failure(connection_.get(), given);
  }

  void run(const std::string& statement) override {
    expect(PQexec(connection_.get(), statement.c_str()), PGRES_COMMAND_OK);
  }

  std::unique_ptr<Cursor> open(const std::string& statement,
                               const std::vector<Column>& /*columns*/) override {
    return std::make_unique<PostgresCursor>(connection_.get(), statement);
  }

  std::string column_type(Type type) const override { return postgres_column_type(type); }

  void insert(const Table& table, RowReader& rows) override {
    PGconn* connection = connection_.get();
    const std::string copy = fmt::format("COPY pg_temp.{} FROM STDIN", quote(table.name));
    expect(PQexec(connection, copy.c_str()), PGRES_COPY_IN);
    try {
      send_copy_data(rows);
    } catch (...) {
      if (PQputCopyEnd(connection, "abandoned") == 1) discard_results(connection);
      throw;
    }
    if (PQputCopyEnd(connection, nullptr) != 1) throw_postgres_failure(connection);
    expect(PQgetResult(connection), PGRES_COMMAND_OK);
    discard_results(connection);
  }

  void send_copy_data(RowReader& rows) {
    std::string buffer;
    Row row;
    for (bool more = true; more; buffer.clear()) {
      while (buffer.size() < 65536 && (more = rows.next(row))) append_copy_row(buffer, row);
      if (PQputCopyData(connection_.get(), buffer.data(), static_cast<int>(buffer.size())) != 1) {
        throw_postgres_failure(connection_.get());
      }
    }
  }

  std::string analyse_statement(const Table& table) const override {
    return "ANALYZE pg_temp." + quote(table.name);
  }

  /// PQcancel waits for the server without a time limit, so it gets a thread that we can abandon.
  void interrupt() override {
    std::packaged_task<void()> request([canceller = canceller_] {
      std::array<char, 256> ignored{};
      PQcancel(canceller.get(), ignored.data(), ignored.size());
    });
    const std::future<void> done = request.get_future();
    std::thread(std::move(request)).detach();
    done.wait_for(std::chrono::seconds(2));
  }

  void sever() override { shutdown(socket_, SHUT_RDWR); }

  PostgresConnection connection_;
  std::shared_ptr<PGcancel> canceller_;
  int socket_;  ///< Our own copy, since libpq closes its one when the connection fails.
};

}  // namespace

std::vector<std::string> postgres_session() {
  return {"SET client_encoding = UTF8", "SET standard_conforming_strings = on",
          "SET DateStyle = ISO", "SET TimeZone = UTC", "SET extra_float_digits = 3",
          // Compiling our long expressions to machine code takes longer than it saves.
          "SET jit = off"};
}

std::string postgres_column_type(Type type) {
  if (type == Type::Number) return "DOUBLE PRECISION";
  if (type == Type::HugeInt) return "NUMERIC(20, 0)";
  if (is_numeric(type) || type == Type::Timestamp) return std::string(to_string(type));
  return "TEXT";
}

std::unique_ptr<Engine> connect_postgres(const std::string& url) {
  // libpq's own complaint would quote the password.
  PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
  if (!parsed) {
    throw Error("bad-url"_code, fmt::format("libpq cannot read '{}'", without_password(url)),
                "check the parameters' names, and write % as %25");
  }
  PQconninfoFree(parsed);

  // The URL comes last, so that it overrides the others.
  const char* timeout = std::getenv("PGCONNECT_TIMEOUT");
  const std::array<const char*, 4> keys{"connect_timeout", "fallback_application_name", "dbname"};
  const std::array<const char*, 4> values{timeout ? timeout : "10", "adqlc", url.c_str()};
  PostgresConnection connection(PQconnectdbParams(keys.data(), values.data(), 1), PQfinish);
  if (PQstatus(connection.get()) != CONNECTION_OK) {
    throw_connection_failure(url, PQerrorMessage(connection.get()));
  }
  auto engine = std::make_unique<Postgres>(std::move(connection));
  engine->set_up_session();
  return engine;
}

}  // namespace adql
