#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "adql/dialects/translate.h"
#include "cli/command.h"

namespace adql::cli {

/// The answer to one line. It is "ok" unless the diagnostics hold an error.
struct Reply {
  Diagnostics diagnostics;
  std::string sql;
  std::vector<Column> columns;
  std::optional<std::vector<Row>> rows;
  std::vector<std::string> explanation;
  std::optional<std::string> text;  ///< What parse, fmt or find prints.
};

Reply reply_for(Translation translation);

/// An Error that it throws joins the diagnostics of what it has filled in so far.
using Answer = std::function<void(const std::string& query, const CompileOptions&, Reply&)>;

/// --batch
Options batch_options();

/// Whether an Answer may be called from several threads at once.
enum class Threads { One, Several };

/// Reads JSON Lines from -f or standard input, and prints a line for each, in order. A line from a
/// pipe is answered before the next is read.
ExitStatus run_batch(const Arguments& arguments, const CompileOptions& options,
                     const Answer& answer, Threads threads = Threads::One);

}  // namespace adql::cli
