#include "runtime/watch/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace adql::watch {
namespace {

template <typename Number>
Number take_number(std::string_view& text) {
  Number number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  text.remove_prefix(std::min(static_cast<std::size_t>(end - text.data()) + 1, text.size()));
  return number;
}

void append_texts(Row& row, const std::vector<std::string>& texts) {
  row.emplace_back(static_cast<std::int64_t>(texts.size()));
  row.insert(row.end(), texts.begin(), texts.end());
}

void append_stream(Row& row, const Stream& stream) {
  row.insert(row.end(), {stream.archive, stream.table, stream.cursor});
}

Stream take_stream(Fields& fields) {
  return {fields.text(), fields.text(), fields.text()};
}

Type type_named(const std::string& name) {
  for (int i = 0; i < static_cast<int>(Type::Opaque); ++i) {
    if (to_string(static_cast<Type>(i)) == name) return static_cast<Type>(i);
  }
  return Type::Opaque;
}

}  // namespace

std::string encode_row(const Row& row) {
  std::string text;
  for (const Value& value : row) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
      text += fmt::format("i{};", *whole);
    } else if (const auto* huge = std::get_if<std::uint64_t>(&value)) {
      text += fmt::format("u{};", *huge);
    } else if (const auto* real = std::get_if<double>(&value)) {
      text += fmt::format("d{};", *real);
    } else if (const auto* words = std::get_if<std::string>(&value)) {
      text += fmt::format("t{};{}", words->size(), *words);
    } else {
      text += 'n';
    }
  }
  return text;
}

Row decode_row(std::string_view text) {
  Row row;
  while (!text.empty()) {
    const char kind = text.front();
    text.remove_prefix(1);
    Value& value = row.emplace_back();
    if (kind == 'i') value = take_number<std::int64_t>(text);
    if (kind == 'u') value = take_number<std::uint64_t>(text);
    if (kind == 'd') value = take_number<double>(text);
    if (kind != 't') continue;
    const auto size = take_number<std::size_t>(text);
    value = std::string(text.substr(0, size));
    text.remove_prefix(std::min(size, text.size()));
  }
  return row;
}

std::string encode_shape(const GroupShape& shape) {
  std::vector<std::string> parameters;
  std::vector<std::string> names;
  for (const Type type : shape.parameters) parameters.emplace_back(to_string(type));
  for (const Column& column : shape.columns) names.push_back(column.name);
  Row row{shape.adql};
  append_texts(row, parameters);
  append_texts(row, names);
  for (const StreamUse& use : shape.uses) {
    append_stream(row, use.stream);
    row.emplace_back(std::int64_t{use.in_union ? 1 : 0});
  }
  return encode_row(row);
}

std::string encode_types(const std::vector<Column>& columns) {
  Row row;
  for (const Column& column : columns) row.emplace_back(std::string(to_string(column.type)));
  return encode_row(row);
}

GroupShape decode_shape(std::string_view shape, std::string_view types) {
  Fields fields(decode_row(shape));
  Fields type_names(decode_row(types));
  GroupShape decoded{fields.text()};
  for (const std::string& name : fields.texts()) decoded.parameters.push_back(type_named(name));
  for (const std::string& name : fields.texts())
    decoded.columns.push_back({name, type_named(type_names.text())});
  while (!fields.done()) decoded.uses.push_back({take_stream(fields), fields.integer() != 0});
  return decoded;
}

std::string encode_progress(const Progress& progress) {
  Row row;
  for (const auto& [stream, reading] : progress) {
    append_stream(row, stream);
    row.insert(row.end(), {reading.floor, reading.top, reading.rows});
    append_texts(row, reading.sources);
    row.insert(row.end(), {reading.read_at, reading.whole_at, reading.risen_at});
    const ClosedRows& closed = reading.closed;
    row.insert(row.end(), {closed.horizon, closed.rows, closed.forgotten, closed.counted_at,
                           std::int64_t{closed.is_exact ? 1 : 0}, reading.rows_without_cursor});
  }
  return encode_row(row);
}

Progress decode_progress(std::string_view text, std::int64_t version) {
  Progress progress;
  for (Fields f(decode_row(text)); !f.done();) {
    Reading& reading = progress[take_stream(f)];
    reading = {f.value(), f.value(), f.integer(), f.texts(), f.number(), f.number(), f.number()};
    if (version == 1) {
      reading.closed.horizon = reading.floor;  // It forgot all events below the floor.
      continue;
    }
    reading.closed = {f.value(), f.integer(), f.integer(), f.number(), f.integer() != 0};
    reading.rows_without_cursor = f.integer();
  }
  return progress;
}

std::string encode_stream_state(const StreamState& state) {
  Row row;
  append_stream(row, state.stream);
  row.insert(row.end(), {state.lateness.value_or(-1), state.floor, state.top, state.risen_at,
                         state.horizon, state.next_horizon, state.rows_below_next_horizon});
  for (const Checkpoint& checkpoint : state.checkpoints) {
    row.insert(row.end(), {checkpoint.top, checkpoint.time});
    append_texts(row, checkpoint.transactions);
  }
  return encode_row(row);
}

StreamState decode_stream_state(std::string_view text, std::int64_t version) {
  Fields f(decode_row(text));
  StreamState state{take_stream(f), f.number(), f.value(), f.value(), f.number()};
  if (state.lateness < 0) state.lateness.reset();
  if (version == 1) {
    state.horizon = state.floor;
  } else {
    state.horizon = f.value();
    state.next_horizon = f.value();
    state.rows_below_next_horizon = f.integer();
  }
  while (!f.done()) state.checkpoints.push_back({f.value(), f.number(), f.texts()});
  return state;
}

Value Fields::value() {
  if (done()) throw_damaged();
  return std::move(row_[next_++]);
}

std::vector<std::string> Fields::texts() {
  std::vector<std::string> texts;
  for (std::int64_t left = integer(); left > 0; --left) texts.push_back(text());
  return texts;
}

void Fields::throw_damaged() {
  throw Error("bad-watch-state"_code, "the standing queries' state is damaged");
}

}  // namespace adql::watch
