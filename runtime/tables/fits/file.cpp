#include "runtime/tables/fits/file.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "runtime/tables/common/cells.h"

namespace adql::fits {

File::File(const TableBytes& input)
    : name_(input.name), disk_(input.as_file()), size_(disk_->size()) {
  // CFITSIO never sees the user's name, in which it would obey brackets and "+1".
  fitsfile* opened = nullptr;
  int status = 0;
  check(fits_open_diskfile(&opened, disk_->path().c_str(), READONLY, &status));
  handle_.reset(opened);
  if (keyword("COLFITS") == "T") {
    fail("unknown-table-format"_code, "the table is in TOPCAT's colfits; save it as plain FITS");
  }
  find_table(input);
  if (keyword("ZTABLE") == "T") {
    fail("unknown-table-format"_code, "the table is compressed by fpack, which funpack undoes");
  }
}

void File::Closer::operator()(fitsfile* file) const {
  int status = 0;
  fits_close_file(file, &status);
}

void File::fail(Code code, std::string problem) const {
  throw Error::in_file(code, name_, 0, std::move(problem));
}

void File::check(int status) const {
  if (status == 0) return;
  if (status == READ_ERROR || status == END_OF_FILE)
    fail("bad-table"_code, "the FITS file is cut short");
  if (status == NUM_OVERFLOW) fail("bad-cell"_code, "a scaled integer is too large for a BIGINT");
  std::array<char, FLEN_STATUS> cause{};
  fits_get_errstatus(status, cause.data());
  fail("bad-table"_code, fmt::format("the FITS file is damaged: {}", cause.data()));
}

std::string File::keyword(const std::string& name) const {
  int status = 0;
  char* text = nullptr;
  fits_read_key_longstr(handle_.get(), name.c_str(), &text, nullptr, &status);
  std::string value = text != nullptr && is_valid_text(text) ? text : "";
  status = 0;
  fits_free_memory(text, &status);
  return value;
}

std::vector<std::string> File::comments() const {
  std::vector<std::string> texts;
  std::array<char, FLEN_CARD> card{};
  for (int i = 1, status = 0; fits_read_record(handle_.get(), i, card.data(), &status) == 0; ++i) {
    if (std::string_view(card.data()).starts_with("COMMENT ")) texts.emplace_back(&card[8]);
  }
  return texts;
}

/// CFITSIO allocates for TFIELDS columns, however many, and even if it has failed to read that.
bool File::next_header_is_sound() const {
  constexpr std::size_t card_size = 80;
  constexpr std::array keys{"BITPIX", "NAXIS", "NAXIS1", "NAXIS2", "PCOUNT", "GCOUNT", "TFIELDS"};
  LONGLONG end = 0;
  call(fits_get_hduaddrll, nullptr, nullptr, &end);
  if (end < 0 || static_cast<std::size_t>(end) >= size_) return true;
  const std::size_t wanted = (1 + keys.size()) * card_size;
  const std::string cards = read_bytes(*disk_->source(static_cast<std::size_t>(end)), wanted);
  if (cards.size() < wanted || cards.find("TABLE") >= card_size) return true;
  std::int64_t count = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string card = cards.substr((i + 1) * card_size, card_size);
    if (!card.starts_with(fmt::format("{:8}=", keys[i]))) return false;
    count = parse_integer(trim(card.substr(9, card.find('/') - 9))).value_or(-1);
    if (count < 0) return false;
  }
  return count <= 999;
}

std::vector<std::string> File::column_names() const {
  int count = 0;
  call(fits_get_num_cols, &count);
  std::vector<std::string> names;
  for (int i = 1; i <= count; ++i) names.push_back(keyword(fmt::format("TTYPE{}", i)));
  return names;
}

void File::find_table(const TableBytes& input) const {
  int first = 0;
  int status = 0;
  std::vector<std::string> names;
  std::vector<std::string> passed_over;
  for (int hdu = 2, kind = 0; status == 0; ++hdu) {
    if (!next_header_is_sound()) {
      if (first > 0) break;
      fail("bad-table"_code, "the FITS file is damaged: a table's header does not give its size");
    }
    if (fits_movabs_hdu(handle_.get(), hdu, &kind, &status) != 0) break;
    // SExtractor's LDAC files hold an image's header in a table before each catalogue.
    if (kind == IMAGE_HDU || keyword("EXTNAME") == "LDAC_IMHEAD") continue;
    if (first > 0) {
      input.report_other_table(0, column_names() == names);
    } else if (input.is_chosen(static_cast<std::size_t>(hdu) - 1, keyword("EXTNAME"))) {
      first = hdu;
      names = column_names();
    } else {
      passed_over.emplace_back(trim(fmt::format("#{} {}", hdu - 1, keyword("EXTNAME"))));
    }
  }
  if (first == 0 && status != END_OF_FILE) check(status);
  if (first == 0 && !passed_over.empty()) input.refuse_part(passed_over);
  if (first == 0) fail("bad-table"_code, "the FITS file holds no table");
  call(fits_movabs_hdu, first, nullptr);
}

}  // namespace adql::fits
