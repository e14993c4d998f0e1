#include "runtime/engines/tap/failures.h"

#include <algorithm>

#include "base/text.h"

namespace adql::tap {
namespace {

bool mentions(const Error& error, std::initializer_list<const char*> phrases) {
  const std::string message = to_lower(error.what());
  const std::size_t cause = message.find(" failed: ");  // The service's address comes before it.
  return std::ranges::any_of(phrases, [&](const char* words) {
    return message.find(words, cause == std::string::npos ? 0 : cause) != std::string::npos;
  });
}

bool speaks_of_excess(const Error& error) {
  return !is_timeout(error) && !mentions(error, {"status 429", "status 503"}) &&
         mentions(error, {"exceed", "too large", "too big", "too many", "limit", "quota"});
}

}  // namespace

bool is_timeout(const Error& error) {
  return mentions(error, {"timed out", "timeout", "time out", "time limit", "status 408",
                          "status 504", "sent nothing"});
}

bool blames_upload(const Error& error) {
  return mentions(error, {"status 413"}) ||
         (speaks_of_excess(error) && mentions(error, {"upload"}));
}

bool blames_reply_size(const Error& error) {
  return speaks_of_excess(error) && mentions(error, {"byte", "size", "quota"});
}

bool may_pass(const EngineError& error) {
  if (is_timeout(error) || blames_upload(error) || blames_reply_size(error) ||
      dynamic_cast<const ReplyTooLarge*>(&error) != nullptr) {
    return false;
  }
  if (const auto* refusal = dynamic_cast<const StatusError*>(&error))
    return refusal->status >= 500 || refusal->status == 429;
  return error.diagnostic().code == "http-failed" ? !mentions(error, {"failed to connect"})
                                                  : mentions(error, {"cut short"});
}

}  // namespace adql::tap
