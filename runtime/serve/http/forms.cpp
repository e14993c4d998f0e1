#include "runtime/serve/http/forms.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "runtime/io/http/client.h"

namespace adql::serve {
namespace {

constexpr std::size_t most_form_values = 1000;
/// Files go to disk, but these are held in memory.
constexpr std::size_t most_value_bytes = std::size_t{16} << 20U;

/// Gathers a body into a form, counting its bytes as they are once inflated.
class BodyReader {
 public:
  BodyReader(Form& form, std::size_t most_bytes) : form_(form), most_bytes_(most_bytes) {}

  void read(const httplib::Request& request, const httplib::ContentReader& reader) {
    if (request.get_header_value<std::uint64_t>("Content-Length") > most_bytes_)
      refuse_size(most_bytes_);
    const auto take = [this](const char* bytes, std::size_t size) { return add({bytes, size}); };
    bool is_whole = false;
    if (request.is_multipart_form_data()) {
      is_whole =
          reader([this](const httplib::MultipartFormData& part) { return begin(part); }, take);
    } else if (request.get_header_value("Content-Type").find("xml") != std::string::npos) {
      begin({.name = "plan", .filename = "plan"});
      is_whole = reader(take);
    } else {
      std::string encoded;
      value_ = &encoded;
      is_whole = reader(take);
      add_encoded_values(encoded, form_);
    }
    if (!is_whole) refuse_bad_request("the request's body is cut short or damaged");
  }

 private:
  [[noreturn]] static void refuse_size(std::size_t limit) {
    throw Refusal(413, "over-limit"_code,
                  fmt::format("the request is over the limit of {} bytes", limit));
  }

  bool begin(const httplib::MultipartFormData& part) {
    if (++parts_ > most_form_values / 4) refuse_bad_request("the form has too many parts");
    file_ = nullptr;
    if (part.filename.empty()) {
      value_ = &form_.values.emplace(to_upper(part.name), "")->second;
    } else {
      form_.files[part.name] = file_ = DiskFile::temporary();
    }
    return true;
  }

  bool add(std::string_view bytes) {
    if ((bytes_ += bytes.size()) > most_bytes_) refuse_size(most_bytes_);
    if (file_) {
      file_->append(bytes);
    } else if (value_ != nullptr) {
      if ((value_bytes_ += bytes.size()) > most_value_bytes) refuse_size(most_value_bytes);
      *value_ += bytes;
    }
    return true;
  }

  Form& form_;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::size_t value_bytes_ = 0;
  std::size_t parts_ = 0;
  std::shared_ptr<DiskFile> file_;
  std::string* value_ = nullptr;
};

}  // namespace

/// cpp-httplib's own would cut a value at a bare `=`, which ADQL is full of.
void add_encoded_values(std::string_view text, Form& form) {
  while (!text.empty()) {
    if (form.values.size() >= most_form_values) refuse_bad_request("the form has too many values");
    const std::string pair = replace_all(text.substr(0, text.find('&')), "+", " ");
    text.remove_prefix(std::min(pair.size() + 1, text.size()));
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) continue;
    form.values.emplace(to_upper(percent_decode(pair.substr(0, equals))),
                        percent_decode(pair.substr(equals + 1)));
  }
}

void add_body(const httplib::Request& request, const httplib::ContentReader& reader,
              std::size_t most_bytes, Form& form) {
  BodyReader(form, most_bytes).read(request, reader);
}

}  // namespace adql::serve
