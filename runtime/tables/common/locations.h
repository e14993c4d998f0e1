#pragma once

#include <string>
#include <vector>

// What the place that a user gives for a table stands for. A file that has that very name is always
// taken as it is.

namespace adql {

/// `FILE#PART`, where the part is one table of several.
struct FileAndPart {
  std::string file;
  std::string part;  ///< Empty if there is none.

  explicit FileAndPart(const std::string& location);
};

/// The name of the file or folder, without its extensions. Empty if there is none, as for a pattern
/// or standard input.
std::string table_name_of(const std::string& location);

/// Whether it is a folder, or a pattern such as `parts/*.csv`.
bool names_many_files(const std::string& location);
/// Their files, with those in any folders below, in the order of their paths. Throws Error if there
/// are none.
std::vector<std::string> list_table_files(const std::string& location);

}  // namespace adql
