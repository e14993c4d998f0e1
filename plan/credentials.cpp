#include "plan/credentials.h"

#include "plan/passwords.h"

namespace adql {

std::string with_credentials(const std::string& url, const Federation& federation) {
  for (const Archive& archive : federation.archives) {
    for (const std::string& replica : archive.node.replicas) {
      if (without_password(replica) == url) return replica;
    }
    for (const TableFile& file : archive.node.files) {
      if (without_password(file.location) == url) return file.location;
    }
  }
  for (const LogDestination& log : federation.logs) {
    if (without_password(log.url) == url) return log.url;
  }
  return url;
}

}  // namespace adql
