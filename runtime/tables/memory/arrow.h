#pragma once

#include <cstdint>
#include <vector>

#include "runtime/tables/memory/memory_table.h"

// Tables to and from other libraries in the same process, through Arrow's C stream interface.

namespace adql::arrow {

// The fields of these three, and their order, are those that the interface fixes.

struct Schema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  Schema** children;
  Schema* dictionary;
  void (*release)(Schema*);
  void* private_data;
};

struct Data {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  Data** children;
  Data* dictionary;
  void (*release)(Data*);
  void* private_data;
};

struct Stream {
  int (*get_schema)(Stream*, Schema*);
  int (*get_next)(Stream*, Data*);
  const char* (*get_last_error)(Stream*);
  void (*release)(Stream*);
  void* private_data;
};

/// Takes all of a stream's batches, and copies no cell until its column is wanted; plain numbers
/// are not copied even then. Throws Error, which calls the table `name`.
MemoryTable import_stream(Stream& stream, const std::string& name);

/// A stream that shares the batches' numbers and text. A HUGEINT column must have no negative
/// value, and a DECIMAL one is given as text.
Stream export_stream(std::vector<Column> columns, std::vector<Batch> batches);

}  // namespace adql::arrow
