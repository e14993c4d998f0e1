#include <cerrno>
#include <deque>
#include <map>

#include "base/text.h"
#include "base/timestamp.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/common/binary.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/memory/arrow.h"

namespace adql::arrow {
namespace {

/// What a Schema or a Data points to. A consumer may move a child out, and release it by itself.
template <typename Struct>
struct Backing {
  std::deque<Struct> children;
  std::vector<Struct*> pointers;
  std::deque<std::string> bytes;
  std::vector<const void*> buffers;
  std::shared_ptr<const void> shared;

  ~Backing() {
    for (Struct& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  void add_child(Struct child) { pointers.push_back(&children.emplace_back(child)); }
  char* keep(std::string text) { return bytes.emplace_back(std::move(text)).data(); }

  static Struct hand_over(std::unique_ptr<Backing> backing, Struct made) {
    made.n_children = std::ssize(backing->pointers);
    made.children = backing->pointers.data();
    made.private_data = backing.release();
    made.release = [](Struct* held) {
      delete static_cast<Backing*>(held->private_data);
      held->release = nullptr;
    };
    return made;
  }
};

const char* format_of(Type type) {
  static const std::map<Type, const char*> formats{
      {Type::Boolean, "b"}, {Type::SmallInt, "s"}, {Type::Integer, "i"},
      {Type::BigInt, "l"},  {Type::HugeInt, "L"},  {Type::Real, "f"},
      {Type::Double, "g"},  {Type::Number, "g"},   {Type::Timestamp, "tsu:"}};
  return formats.contains(type) ? formats.at(type) : "U";
}

std::string field_metadata(const Column& column) {
  std::string pairs;
  std::int32_t count = 0;
  const auto size_of = [](std::int32_t size) {
    return std::string(reinterpret_cast<const char*>(&size), sizeof size);
  };
  const std::map<std::string, std::string> facts{{"unit", column.unit},
                                                 {"ucd", column.ucd},
                                                 {"description", column.description},
                                                 {"frame", column.frame}};
  for (const auto& [key, value] : facts) {
    if (value.empty()) continue;
    for (const std::string& text : {key, value})
      pairs.append(size_of(static_cast<std::int32_t>(text.size()))).append(text);
    ++count;
  }
  return size_of(count) + pairs;
}

Schema schema_of(const Column& column) {
  constexpr std::int64_t nullable = 2;
  auto backing = std::make_unique<Backing<Schema>>();
  const Type element = element_type(column);
  if (element != Type::Unknown) backing->add_child(schema_of({"item", element}));
  const Schema made{element != Type::Unknown ? "+L" : format_of(column.type),
                    backing->keep(column.name), backing->keep(field_metadata(column)), nullable};
  return Backing<Schema>::hand_over(std::move(backing), made);
}

/// Lays out the cells of one array as its column's format has them.
class Encoder {
 public:
  Encoder(Array cells, std::size_t rows) : cells_(std::move(cells)), rows_(rows) {}

  Data encode(const Column& column) {
    backing_->shared = cells_.owner;
    const bool is_all_null = cells_.layout == Array::Layout::Null;
    add_buffer(is_all_null ? backing_->keep(std::string(rows_ / 8 + 1, 0))
                           : static_cast<const void*>(cells_.validity));
    if (const Type element = element_type(column); element != Type::Unknown) {
      add_lists(element);
    } else if (*format_of(column.type) == 'U') {
      add_texts(column.type);
    } else if (column.type == Type::Boolean) {
      add_bits();
    } else {
      add_numbers(column.type == Type::Number ? Type::Double : column.type);
    }
    // Arrow lets the count be unknown, but Polars needs it.
    std::int64_t nulls = 0;
    for (std::size_t i = 0; i < rows_; ++i) nulls += cells_.is_null(i) ? 1 : 0;
    const Data made{static_cast<std::int64_t>(rows_), nulls, 0,
                    std::ssize(backing_->buffers),    0,     backing_->buffers.data()};
    return Backing<Data>::hand_over(std::move(backing_), made);
  }

 private:
  void add_buffer(const void* start) { backing_->buffers.push_back(start); }

  template <typename Number>
  Number* add_zeros(std::size_t count) {
    // Short strings lie within their object, where they need not be aligned.
    char* const start = backing_->keep(std::string(count * sizeof(Number) + 32, 0));
    add_buffer(start);
    return reinterpret_cast<Number*>(start);
  }

  const Value& cell(std::size_t i) {
    cells_.get(i, cell_);
    return cell_;
  }

  void add_bits() {
    auto* const bits = add_zeros<std::uint8_t>(rows_ / 8 + 1);
    for (std::size_t i = 0; i < rows_; ++i) {
      if (nearest_double(cell(i)).value_or(0) != 0) bits[i / 8] |= 1U << (i % 8);
    }
  }

  void add_numbers(Type type) {
    const Array plain = converted(cells_, rows_, type);
    if (number_width(plain.layout) > 0) {
      backing_->shared = std::make_shared<std::pair<Array, Array>>(cells_, plain);
      return add_buffer(plain.data);
    }
    auto* const numbers = add_zeros<std::uint64_t>(rows_);
    for (std::size_t i = 0; i < rows_; ++i) {
      if (const auto* text = std::get_if<std::string>(&cell(i)))
        numbers[i] = static_cast<std::uint64_t>(timestamp_microseconds(*text));
      if (const auto* huge = std::get_if<std::uint64_t>(&cell_)) numbers[i] = *huge;
      if (const auto* integer = std::get_if<std::int64_t>(&cell_))
        numbers[i] = static_cast<std::uint64_t>(*integer);
    }
  }

  void add_texts(Type type) {
    if (cells_.layout == Array::Layout::Text) {
      add_buffer(cells_.offsets);
      return add_buffer(cells_.data != nullptr ? cells_.data : "");
    }
    auto* const offsets = add_zeros<std::int64_t>(rows_ + 1);
    std::string texts;
    for (std::size_t i = 0; i < rows_; ++i) {
      append_cell(texts, cell(i), type);
      offsets[i + 1] = std::ssize(texts);
    }
    add_buffer(backing_->keep(std::move(texts)));
  }

  void add_lists(Type element) {
    auto* const offsets = add_zeros<std::int64_t>(rows_ + 1);
    ArrayBuilder elements(element);
    std::size_t count = 0;
    for (std::size_t i = 0; i < rows_; ++i) {
      std::string text;
      append_cell(text, cell(i), Type::Double);
      for (const std::string_view word : split_words(text)) {
        Value number;
        parse_cell(word, element, Notation::Plain, number);
        elements.add(number);
        ++count;
      }
      offsets[i + 1] = static_cast<std::int64_t>(count);
    }
    backing_->add_child(Encoder(elements.finish(), count).encode({.type = element}));
  }

  Array cells_;
  std::size_t rows_;
  Value cell_;
  std::unique_ptr<Backing<Data>> backing_ = std::make_unique<Backing<Data>>();
};

struct StreamState {
  std::vector<Column> columns;
  std::vector<Batch> batches;
  std::size_t next = 0;
  std::string failure;

  Schema schema() const {
    auto backing = std::make_unique<Backing<Schema>>();
    for (const Column& column : columns) backing->add_child(schema_of(column));
    return Backing<Schema>::hand_over(std::move(backing), {"+s", ""});
  }

  Data next_batch() {
    if (next == batches.size()) return {};
    const Batch batch = std::move(batches[next++]);
    auto backing = std::make_unique<Backing<Data>>();
    for (std::size_t i = 0; i < columns.size(); ++i)
      backing->add_child(Encoder(batch.columns[i], batch.rows).encode(columns[i]));
    backing->buffers = {nullptr};
    const Data made{static_cast<std::int64_t>(batch.rows), 0, 0, 1, 0, backing->buffers.data()};
    return Backing<Data>::hand_over(std::move(backing), made);
  }
};

StreamState& state_of(Stream* stream) {
  return *static_cast<StreamState*>(stream->private_data);
}

/// No exception may pass through the interface.
template <auto Make, typename Struct>
int give(Stream* stream, Struct* made) {
  try {
    *made = (state_of(stream).*Make)();
    return 0;
  } catch (const std::exception& error) {
    state_of(stream).failure = error.what();
    return EINVAL;
  }
}

}  // namespace

Stream export_stream(std::vector<Column> columns, std::vector<Batch> batches) {
  return {give<&StreamState::schema>, give<&StreamState::next_batch>,
          [](Stream* stream) { return state_of(stream).failure.c_str(); },
          [](Stream* stream) {
            delete &state_of(stream);
            stream->release = nullptr;
          },
          new StreamState{std::move(columns), std::move(batches)}};
}

}  // namespace adql::arrow
