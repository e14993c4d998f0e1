#pragma once

#include <string>

namespace adql {

/// Sends a line of text to a URL by POST, from another thread, so the caller never waits. Lines
/// that a slow or dead server does not take are dropped.
void post_in_background(const std::string& url, const std::string& line);

}  // namespace adql
