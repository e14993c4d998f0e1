#pragma once

#include <string>
#include <vector>

#include "adql/plan/planner.h"
#include "runtime/io/http/client.h"

namespace adql::tap {

/// A Login whose files have been read and checked.
class SignIn {
 public:
  /// Throws Error, which quotes nothing that a file holds.
  SignIn(const Login& login, const std::string& service_url);

  /// Gives the request the login if it goes to the service's own server, and otherwise none.
  void apply_to(HttpRequest& request) const;
  /// A service may repeat a token in its complaint about it.
  std::string without_secrets(std::string text) const;
  /// Differs from user to user. It holds secrets, so only a hash of it may be kept.
  std::string identity() const;

 private:
  std::string service_url_;
  HttpCredentials credentials_;
  std::string ca_file_;
  std::string password_;  ///< In the URL.
  std::vector<std::string> secrets_;
};

}  // namespace adql::tap
