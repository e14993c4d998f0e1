#pragma once

#include "adql/base/diagnostic.h"

// What a failed request says about its cause. Services have no common codes, so their words must
// do.

namespace adql::tap {

/// The service refused with this HTTP status.
struct StatusError : EngineError {
  StatusError(const EngineError& error, int status) : EngineError(error), status(status) {}
  int status;
};

/// A reply broke off at the service's limit in bytes. One with fewer rows may do.
struct ReplyTooLarge : EngineError {
  using EngineError::EngineError;
};

bool is_timeout(const Error& error);
bool blames_upload(const Error& error);
bool blames_reply_size(const Error& error);
/// True for a broken connection or reply, and for a server that is busy or in trouble. False where
/// the service has looked at the request and refused it.
bool may_pass(const EngineError& error);

}  // namespace adql::tap
