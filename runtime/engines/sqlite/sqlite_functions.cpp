#include <sqlite3.h>
#include <utf8proc.h>

#include <array>
#include <string>

#include "runtime/engines/sqlite/sqlite.h"

namespace adql {
namespace {

/// utf8proc gives the rare capital sharp s, which no other engine does.
utf8proc_int32_t upper_letter(utf8proc_int32_t letter) {
  return letter == U'ß' ? letter : utf8proc_toupper(letter);
}

template <utf8proc_int32_t (*change)(utf8proc_int32_t)>
void change_case(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  const utf8proc_uint8_t* text = sqlite3_value_text(arguments[0]);
  if (!text) return;
  const utf8proc_uint8_t* const end = text + sqlite3_value_bytes(arguments[0]);
  std::string changed;
  while (text < end) {
    utf8proc_int32_t letter = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(text, end - text, &letter);
    if (length < 0) {
      changed += static_cast<char>(*text++);
      continue;
    }
    std::array<utf8proc_uint8_t, 4> bytes{};
    const utf8proc_ssize_t size = utf8proc_encode_char(change(letter), bytes.data());
    changed.append(bytes.begin(), bytes.begin() + size);
    text += length;
  }
  sqlite3_result_text64(context, changed.data(), changed.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

}  // namespace

void add_sqlite_functions(sqlite3* connection) {
  constexpr int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  sqlite3_create_function(connection, "lower", 1, flags, nullptr, change_case<utf8proc_tolower>,
                          nullptr, nullptr);
  sqlite3_create_function(connection, "upper", 1, flags, nullptr, change_case<upper_letter>,
                          nullptr, nullptr);
}

}  // namespace adql
