#include "runtime/engines/mysql/mysql.h"

#include <fmt/core.h>
#include <mysql.h>
#include <mysqld_error.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/text.h"
#include "runtime/engines/cells.h"

namespace adql {
namespace {

using MysqlConnection = std::unique_ptr<MYSQL, decltype(&mysql_close)>;

const char* or_null(const std::string& text) {
  return text.empty() ? nullptr : text.c_str();
}

std::string_view server_name(MYSQL* connection) {
  return mariadb_connection(connection) ? "MariaDB" : "MySQL";
}

[[noreturn]] void throw_mysql_failure(MYSQL* connection) {
  throw_engine_failure(server_name(connection), mysql_sqlstate(connection),
                       mysql_error(connection));
}

void choose_tls(MYSQL* handle, const MysqlAddress& address) {
  const SslMode mode = address.ssl_mode;
  const bool is_socket =
      !address.socket.empty() ||
      (address.port == 0 && (address.host.empty() || address.host == "localhost"));
  // A socket is private already, so there MySQL's client uses TLS only if it must.
  if (mode == SslMode::Disabled || (mode == SslMode::Preferred && is_socket)) return;
  // The library verifies the certificate's issuer if, and only if, it is given a CA.
  mysql_ssl_set(handle, or_null(address.ssl_key), or_null(address.ssl_cert),
                mode >= SslMode::VerifyCa ? address.ssl_ca.c_str() : nullptr, nullptr, nullptr);
  const auto checks_name = static_cast<my_bool>(mode == SslMode::VerifyIdentity);
  mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &checks_name);
  // Despite its name, MYSQL_OPT_SSL_ENFORCE logs in without TLS if the server has none. With a
  // fingerprint the library refuses before it sends the password, and an empty one fits any server.
  if (mode >= SslMode::Required) mysql_options(handle, MARIADB_OPT_TLS_PEER_FP, "");
}

/// Gives an open connection, or one with an error. A `read_timeout` of 0 is none.
MysqlConnection dial(const MysqlAddress& address, unsigned connect_timeout, unsigned read_timeout) {
  [[maybe_unused]] static const int initialised = mysql_library_init(0, nullptr, nullptr);
  MysqlConnection connection(mysql_init(nullptr), mysql_close);
  MYSQL* handle = connection.get();
  const unsigned off = 0;
  mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &connect_timeout);
  mysql_options(handle, MYSQL_OPT_READ_TIMEOUT, &read_timeout);
  mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &off);  // Else a server may ask for our files.
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  choose_tls(handle, address);
  // "localhost" alone means the default socket, which would ignore the port.
  const unsigned tcp = MYSQL_PROTOCOL_TCP;
  if (address.port != 0 && address.socket.empty()) mysql_options(handle, MYSQL_OPT_PROTOCOL, &tcp);
  mysql_real_connect(handle, address.socket.empty() ? or_null(address.host) : "localhost",
                     or_null(address.user), or_null(address.password), or_null(address.database),
                     address.port, or_null(address.socket), 0);
  return connection;
}

/// Runs a statement. For SHOW WARNINGS, gives the number and the message of each.
std::vector<std::pair<std::string, std::string>> send(MYSQL* connection, const std::string& sql) {
  std::vector<std::pair<std::string, std::string>> rows;
  if (mysql_real_query(connection, sql.data(), sql.size()) == 0) {
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(
        mysql_store_result(connection), mysql_free_result);
    while (MYSQL_ROW row = result ? mysql_fetch_row(result.get()) : nullptr) {
      if (mysql_num_fields(result.get()) == 3 && row[1] && row[2])
        rows.emplace_back(row[1], row[2]);
    }
  }
  if (mysql_errno(connection) != 0) throw_mysql_failure(connection);
  return rows;
}

/// The server only warns when it cuts a value or a result short.
void refuse_truncation(MYSQL* connection) {
  if (mysql_warning_count(connection) == 0) return;
  for (const auto& [number, message] : send(connection, "SHOW WARNINGS")) {
    const int code = std::stoi(number);
    if (code == ER_CUT_VALUE_GROUP_CONCAT || code == ER_WARN_ALLOWED_PACKET_OVERFLOWED ||
        code == ER_QUERY_RESULT_INCOMPLETE) {
      throw_engine_failure(server_name(connection), "", message);
    }
  }
}

/// Uses the binary protocol, since the text one gives only six digits of a FLOAT.
class MysqlCursor : public Cursor {
 public:
  MysqlCursor(MYSQL* connection, const std::string& sql, const std::vector<Column>& columns)
      : connection_(connection), statement_(mysql_stmt_init(connection), mysql_stmt_close) {
    MYSQL_STMT* statement = statement_.get();
    if (mysql_stmt_prepare(statement, sql.data(), sql.size()) || mysql_stmt_execute(statement)) {
      fail();
    }
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> metadata(
        mysql_stmt_result_metadata(statement), mysql_free_result);
    slots_.resize(mysql_stmt_field_count(statement));
    binds_.resize(slots_.size());
    for (unsigned i = 0; i < slots_.size(); ++i) {
      const bool is_opaque = i < columns.size() && columns[i].type == Type::Opaque;
      slots_[i].kind = kind_of(*mysql_fetch_field_direct(metadata.get(), i), is_opaque);
      point_at(slots_[i], binds_[i]);
    }
    if (mysql_stmt_bind_result(statement, binds_.data())) fail();
  }

  bool fetch(Row& row) override {
    const int status = mysql_stmt_fetch(statement_.get());
    if (status == 1) fail();
    if (status == MYSQL_NO_DATA) {
      refuse_truncation(connection_);
      return false;
    }
    for (unsigned i = 0; i < std::min(row.size(), slots_.size()); ++i) read(i, row[i]);
    return true;
  }

 private:
  enum class Kind { Signed, Unsigned, Single, Double, Decimal, Bits, Bytes, Text };

  struct Slot {
    Kind kind = Kind::Text;
    std::int64_t integer = 0;
    float single = 0;
    double number = 0;
    std::string text = std::string(64, ' ');
    unsigned long length = 0;
    my_bool is_null = 0;
  };

  static Kind kind_of(const MYSQL_FIELD& field, bool is_opaque) {
    constexpr unsigned binary_charset = 63;
    switch (field.type) {
      case MYSQL_TYPE_TINY:
      case MYSQL_TYPE_SHORT:
      case MYSQL_TYPE_INT24:
      case MYSQL_TYPE_LONG:
      case MYSQL_TYPE_YEAR:
      case MYSQL_TYPE_LONGLONG: return field.flags & UNSIGNED_FLAG ? Kind::Unsigned : Kind::Signed;
      case MYSQL_TYPE_FLOAT: return Kind::Single;
      case MYSQL_TYPE_DOUBLE: return Kind::Double;
      case MYSQL_TYPE_NEWDECIMAL: return Kind::Decimal;
      case MYSQL_TYPE_BIT: return Kind::Bits;
      default: return is_opaque && field.charsetnr == binary_charset ? Kind::Bytes : Kind::Text;
    }
  }

  static void point_at(Slot& slot, MYSQL_BIND& bind) {
    bind.length = &slot.length;
    bind.is_null = &slot.is_null;
    bind.is_unsigned = static_cast<my_bool>(slot.kind == Kind::Unsigned);
    const auto point = [&](enum_field_types type, void* buffer, std::size_t size) {
      bind.buffer_type = type;
      bind.buffer = buffer;
      bind.buffer_length = size;
    };
    switch (slot.kind) {
      case Kind::Signed:
      case Kind::Unsigned: point(MYSQL_TYPE_LONGLONG, &slot.integer, sizeof slot.integer); break;
      case Kind::Single: point(MYSQL_TYPE_FLOAT, &slot.single, sizeof slot.single); break;
      case Kind::Double: point(MYSQL_TYPE_DOUBLE, &slot.number, sizeof slot.number); break;
      default: point(MYSQL_TYPE_STRING, slot.text.data(), slot.text.size());
    }
  }

  std::string_view text_at(unsigned position) {
    Slot& slot = slots_[position];
    if (slot.length <= slot.text.size()) return {slot.text.data(), slot.length};
    long_text_.resize(slot.length);
    MYSQL_BIND whole = binds_[position];
    whole.buffer = long_text_.data();
    whole.buffer_length = long_text_.size();
    if (mysql_stmt_fetch_column(statement_.get(), &whole, position, 0)) fail();
    return long_text_;
  }

  static Value from_bits(std::string_view bytes) {
    std::uint64_t number = 0;
    for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
    return from_unsigned(number);
  }

  void read(unsigned position, Value& cell) {
    const Slot& slot = slots_[position];
    if (slot.is_null) {
      cell = {};
      return;
    }
    switch (slot.kind) {
      case Kind::Signed: cell = slot.integer; break;
      case Kind::Unsigned: cell = from_unsigned(static_cast<std::uint64_t>(slot.integer)); break;
      case Kind::Single: cell = double{slot.single}; break;
      case Kind::Double: cell = slot.number; break;
      case Kind::Decimal: cell = parse_decimal(text_at(position)); break;
      case Kind::Bits: cell = from_bits(text_at(position)); break;
      case Kind::Bytes: cell = spell_bytes(text_at(position)); break;
      case Kind::Text: assign_text(cell, text_at(position));
    }
  }

  [[noreturn]] void fail() const {
    // An error that comes among the rows is left with the connection.
    if (mysql_stmt_errno(statement_.get()) == 0) throw_mysql_failure(connection_);
    throw_engine_failure(server_name(connection_), mysql_stmt_sqlstate(statement_.get()),
                         mysql_stmt_error(statement_.get()));
  }

  MYSQL* connection_;
  std::vector<Slot> slots_;
  std::vector<MYSQL_BIND> binds_;
  std::string long_text_;
  std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> statement_;
};

class Mysql final : public Database {
 public:
  Mysql(MysqlAddress address, MysqlConnection connection)
      : address_(std::move(address)),
        connection_(std::move(connection)),
        session_(mysql_thread_id(connection_.get())),
        socket_(dup(mysql_get_socket(connection_.get()))) {}

  ~Mysql() override { close(socket_); }

  void set_up_session() {
    for (const std::string& statement : mysql_session(is_mariadb())) run(statement);
  }

  std::string dialect() const override { return "mysql"; }

 private:
  bool is_mariadb() const { return mariadb_connection(connection_.get()) != 0; }

  Catalog read_catalog() override { return read_mysql_catalog(*this); }

  void run(const std::string& statement) override {
    send(connection_.get(), statement);
    refuse_truncation(connection_.get());
  }

  std::unique_ptr<Cursor> open(const std::string& statement,
                               const std::vector<Column>& columns) override {
    return std::make_unique<MysqlCursor>(connection_.get(), statement, columns);
  }

  std::string quote(std::string_view name) const override {
    return '`' + replace_all(name, "`", "``") + '`';
  }

  std::string column_type(Type type) const override {
    return mysql_column_type(type, is_mariadb());
  }

  void append_literal(std::string& sql, const Value& cell, const Column& column) const {
    const auto* number = std::get_if<double>(&cell);
    if (const auto* text = std::get_if<std::string>(&cell)) {
      const std::size_t start = sql.size() + 1;
      sql.resize(start + 2 * text->size() + 1, '\'');
      sql.resize(start + mysql_real_escape_string(connection_.get(), &sql[start], text->data(),
                                                  text->size()));
      sql += '\'';
    } else if (is_null(cell) || (number && std::isnan(*number))) {
      sql += "NULL";
    } else if (number && std::isinf(*number)) {
      throw Error(
          "bad-stored-value"_code,
          fmt::format("column {} holds an infinity, which MySQL cannot store", column.name));
    } else if (number && column.type == Type::Decimal &&
               nearest_double(parse_decimal(fmt::format("{:.30f}", *number))) != *number) {
      throw Error("bad-stored-value"_code,
                  fmt::format("column {} holds {}, which MySQL's DECIMAL would round", column.name,
                              *number),
                  "CAST the column to DOUBLE PRECISION");
    } else {
      append_number(sql, cell);
    }
  }

  void insert(const Table& table, RowReader& rows) override {
    constexpr std::size_t batch_bytes = 500'000;  // Well under the least max_allowed_packet.
    const std::string head = fmt::format("INSERT INTO {} VALUES ", quote(table.name));
    std::string sql = head;
    for (Row row; rows.next(row);) {
      if (sql.size() > batch_bytes) run(std::exchange(sql, head));
      sql += sql.size() == head.size() ? "(" : ",(";
      for (std::size_t i = 0; i < row.size(); ++i) {
        append_literal(sql, row[i], table.columns[i]);
        sql += ',';
      }
      sql.back() = ')';
    }
    if (sql.size() > head.size()) run(sql);
  }

  std::string index_statement(const Table& table, std::size_t index) const override {
    std::vector<std::string> keys;
    for (const std::string& name : table.indexes[index].columns) {
      const auto column = std::ranges::find(table.columns, name, &Column::name);
      const bool is_text = column_type(column->type).starts_with("LONGTEXT");
      keys.push_back(quote(name) + (is_text ? "(40)" : ""));  // Only a prefix can be indexed.
    }
    return fmt::format("ALTER TABLE {} ADD INDEX ({})", quote(table.name), join(keys, ", "));
  }

  std::string analyse_statement(const Table& table) const override {
    return "ANALYZE TABLE " + quote(table.name);
  }

  void interrupt() override {
    const MysqlConnection second = dial(address_, 2, 2);
    if (mysql_errno(second.get()) != 0) return;
    mysql_query(second.get(), fmt::format("KILL QUERY {}", session_).c_str());
  }

  void sever() override { shutdown(socket_, SHUT_RDWR); }

  MysqlAddress address_;
  MysqlConnection connection_;
  unsigned long session_;
  int socket_;  ///< Our own copy, since the library closes its one when the connection fails.
};

}  // namespace

std::vector<std::string> mysql_session(bool is_mariadb) {
  std::vector<std::string> settings;
  // By default the server hangs up on a client that takes no row for a minute.
  settings.emplace_back(
      "SET time_zone = '+00:00', net_write_timeout = 86400, sql_select_limit = "
      "18446744073709551615");
  // Other modes pad CHAR, take '' for NULL, or cut values that are loaded.
  settings.emplace_back("SET sql_mode = 'STRICT_ALL_TABLES', sql_auto_is_null = 0, autocommit = 1");
  if (!is_mariadb) {
    settings.emplace_back("SET sql_mode = 'STRICT_ALL_TABLES,ONLY_FULL_GROUP_BY'");
    return settings;
  }
  // Otherwise MariaDB joins columns that have no index by trying all pairs.
  settings.emplace_back("SET join_cache_level = 8, join_buffer_size = 33554432");
  // But its incremental buffers then lose rows of an outer join that has a join inside it.
  settings.emplace_back("SET optimizer_switch = 'join_cache_incremental=off'");
  // The cells of a positional join are several times as slow once they move to disk, at 16 MB.
  settings.emplace_back(
      "SET tmp_table_size = GREATEST(@@tmp_table_size, 268435456), "
      "max_heap_table_size = GREATEST(@@max_heap_table_size, 268435456)");
  // MariaDB's subquery cache would reuse the answer for 'a' when asked about 'A'.
  settings.emplace_back("SET optimizer_switch = 'subquery_cache=off'");
  return settings;
}

std::string mysql_column_type(Type type, bool is_mariadb) {
  if (type == Type::Real) return "FLOAT";
  if (type == Type::Number) return "DOUBLE";
  if (type == Type::HugeInt) return "DECIMAL(20, 0)";
  if (type == Type::Decimal) return "DECIMAL(65, 30)";
  if (type == Type::Timestamp) return "DATETIME(6)";
  if (is_numeric(type)) return std::string(to_string(type));
  return is_mariadb ? "LONGTEXT COLLATE utf8mb4_nopad_bin" : "LONGTEXT COLLATE utf8mb4_0900_bin";
}

std::unique_ptr<Engine> connect_mysql(const std::string& url) {
  MysqlAddress address = parse_mysql_url(url);
  MysqlConnection connection = dial(address, 10, 0);
  if (mysql_errno(connection.get()) != 0) {
    throw_connection_failure(url, mysql_error(connection.get()));
  }
  auto engine = std::make_unique<Mysql>(std::move(address), std::move(connection));
  engine->set_up_session();
  return engine;
}

}  // namespace adql
