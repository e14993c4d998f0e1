#include "runtime/tables/common/masks.h"

#include <map>
#include <set>

#include "base/text.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/common/cells.h"

namespace adql {
namespace {

std::string with_elements_masked(std::string_view array, std::string_view flags) {
  std::vector<std::string> elements;
  const auto marks = split_words(flags);
  for (const std::string_view element : split_words(array)) {
    const bool is_masked = elements.size() < marks.size() && marks[elements.size()] == "1";
    elements.emplace_back(is_masked ? "NaN" : element);
  }
  return join(elements, " ");
}

class MaskedReader final : public BatchReader<TableReader> {
 public:
  MaskedReader(std::unique_ptr<TableReader> reader, const std::vector<Mask>& masks)
      : reader_(std::move(reader)), table_(reader_->table()) {
    const std::vector<Column>& all = reader_->table().columns;
    std::map<std::string, std::size_t> places;
    for (std::size_t i = 0; i < all.size(); ++i) places[all[i].name] = i;
    std::set<std::size_t> hidden;
    for (const Mask& mask : masks) {
      if (!places.contains(mask.values) || !places.contains(mask.flags)) continue;
      const std::size_t flags = places[mask.flags];
      const std::size_t values = places[mask.values];
      const bool are_flags = all[flags].type == Type::Boolean || all[flags].array_type == "boolean";
      if (!are_flags || hidden.contains(values) || values == flags) continue;
      flags_of_[values] = flags;
      hidden.insert(flags);
    }
    table_.columns.clear();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (hidden.contains(i)) continue;
      shown_.push_back(i);
      table_.columns.push_back(all[i]);
    }
  }

  const Table& table() const override { return table_; }

  void want_only(const std::vector<std::size_t>& columns) override {
    std::vector<std::size_t> wanted;
    wanted.reserve(columns.size() + flags_of_.size());
    for (const std::size_t column : columns) wanted.push_back(shown_.at(column));
    for (const auto& [values, flags] : flags_of_) wanted.push_back(flags);
    reader_->want_only(wanted);
  }

  bool next_batch(Batch& batch) override {
    Batch whole;
    if (!reader_->next_batch(whole)) return false;
    for (const auto& [values, flags] : flags_of_)
      whole.columns[values] = masked(whole, values, flags);
    batch = {whole.rows};
    for (const std::size_t i : shown_) batch.columns.push_back(whole.columns[i]);
    return true;
  }

 private:
  Array masked(const Batch& whole, std::size_t values, std::size_t flags) const {
    ArrayBuilder cells(reader_->table().columns[values].type);
    Value cell;
    Value flag;
    for (std::size_t i = 0; i < whole.rows; ++i) {
      whole.columns[flags].get(i, flag);
      whole.columns[values].get(i, cell);
      const auto* each = std::get_if<std::string>(&flag);
      if (auto* array = std::get_if<std::string>(&cell); array != nullptr && each != nullptr)
        *array = with_elements_masked(*array, *each);
      flag == Value(std::int64_t{1}) ? cells.add_null() : cells.add(cell);
    }
    return cells.finish();
  }

  std::unique_ptr<TableReader> reader_;
  Table table_;
  std::map<std::size_t, std::size_t> flags_of_;
  std::vector<std::size_t> shown_;
};

}  // namespace

std::unique_ptr<TableReader> apply_masks(std::unique_ptr<TableReader> reader,
                                         const std::vector<Mask>& masks) {
  if (masks.empty()) return reader;
  return std::make_unique<MaskedReader>(std::move(reader), masks);
}

}  // namespace adql
