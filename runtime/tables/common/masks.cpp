#include "runtime/tables/common/masks.h"

#include <map>
#include <set>

namespace adql {
namespace {

class MaskedReader final : public TableReader {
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
      if (all[flags].type != Type::Boolean || hidden.contains(values) || values == flags) continue;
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

  bool next(Row& row) override {
    if (!reader_->next(whole_)) return false;
    for (const auto& [values, flags] : flags_of_) {
      if (whole_[flags] == Value(std::int64_t{1})) whole_[values] = std::monostate{};
    }
    row.resize(shown_.size());
    for (std::size_t i = 0; i < shown_.size(); ++i) row[i].swap(whole_[shown_[i]]);
    return true;
  }

 private:
  std::unique_ptr<TableReader> reader_;
  Table table_;
  std::map<std::size_t, std::size_t> flags_of_;
  std::vector<std::size_t> shown_;
  Row whole_;
};

}  // namespace

std::unique_ptr<TableReader> apply_masks(std::unique_ptr<TableReader> reader,
                                         const std::vector<Mask>& masks) {
  if (masks.empty()) return reader;
  return std::make_unique<MaskedReader>(std::move(reader), masks);
}

}  // namespace adql
