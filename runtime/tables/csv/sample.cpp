#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/csv/layout.h"
#include "runtime/tables/text/service_notes.h"

namespace adql::text_table {
namespace {

constexpr std::size_t sampled_rows = 100;
constexpr std::size_t most_title_lines = 1000;
constexpr std::size_t kept_comments = 10;

void read_sample(RecordReader& reader, Sample& sample) {
  SampledRecord record;
  ServiceNotes notes;
  reader.syntax().is_comment = [&](std::string_view line) {
    std::vector<std::string>& comments = record.comments_above;
    if (comments.size() == kept_comments) comments.erase(comments.begin());
    comments.emplace_back(line.substr(1));
    notes.read(line, reader);
    if (sample.records.empty()) notes.has_new_table = false;
    sample.is_marked_overflow = notes.is_marked_overflow;
    return true;
  };
  std::size_t title_lines = 0;
  while (sample.records.size() < sampled_rows + title_lines &&
         reader.end().offset < most_row_bytes / 16 && reader.next() && !notes.has_new_table) {
    const std::vector<Field>& fields = reader.fields();
    if (reader.is_blank()) {
      record.follows_gap = true;
      record.follows_empty_line = fields.size() == 1 && fields[0].text.empty();
      continue;
    }
    const auto is_empty = [](const Field& field) { return field.text.empty(); };
    if (!sample.records.empty() && std::ranges::all_of(fields, is_empty)) continue;
    for (const Field& field : fields) {
      record.cells.emplace_back(field.text);
      record.has_quotes |= field.quoted;
      record.has_bare_number |= !field.quoted && (looks_numeric(field.text) ||
                                                  (sample.delimiter == ' ' && field.text == "nan"));
    }
    record.is_spaced = fields.size() > 1 && !fields[0].quoted && !fields[1].quoted &&
                       fields[1].text.data() > fields[0].text.data() + fields[0].text.size() + 1;
    record.start = reader.start();
    record.end = reader.end();
    if (fields.size() == 1 && title_lines == sample.records.size()) {
      title_lines = std::min(title_lines + 1, most_title_lines);
    }
    sample.records.push_back(std::exchange(record, {}));
  }
}

std::size_t commonest_width(std::span<const SampledRecord> records) {
  std::map<std::size_t, std::size_t> counts;
  for (const SampledRecord& record : records) ++counts[record.cells.size()];
  std::size_t commonest = 1;
  for (const auto& [width, count] : counts) {
    if (count >= counts[commonest]) commonest = width;
  }
  return commonest;
}

/// A title may have more lines than the table of numbers below it.
std::size_t width_of_table(std::span<const SampledRecord> records) {
  const auto first = std::ranges::find_if(records, [](auto& r) { return r.cells.size() > 1; });
  const std::span rest(first, records.end());
  const bool is_table = rest.size() > 1 && rest[1].cells.size() > 1 && rest.back().has_bare_number;
  return commonest_width(is_table ? rest : records);
}

}  // namespace

Sample sample_with(char delimiter, DiskFile& file, const std::string& name) {
  Sample sample{delimiter};
  try {
    RecordReader reader(file.source(), name, {delimiter});
    read_sample(reader, sample);
  } catch (const Error& error) {
    sample.error = error;  // Quotes that make no sense speak against this delimiter.
  }
  sample.width = width_of_table(sample.records);
  return sample;
}

}  // namespace adql::text_table
