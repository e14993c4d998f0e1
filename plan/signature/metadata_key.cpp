// Each struct is taken apart whole, so that one that gains a field does not compile until the
// field is listed here.

#include "plan/signature/metadata_key.h"

#include <type_traits>

namespace adql::planning {
namespace {

class KeyWriter {
 public:
  template <typename... Parts>
  void all(const Parts&... parts) {
    (one(parts), ...);
  }

  std::string key;

 private:
  template <typename Part>
  void one(const Part& part) {
    if constexpr (std::is_scalar_v<Part>) {
      key.append(reinterpret_cast<const char*>(&part), sizeof(Part));
    } else if constexpr (requires { part.has_value(); }) {
      one(part.has_value());
      if (part) one(*part);
    } else if constexpr (requires { part.second; }) {
      all(part.first, part.second);
    } else {
      one(part.size());
      for (const auto& element : part) one(element);
    }
  }

  void one(const std::string& text) {
    one(text.size());
    key += text;
  }
  void one(const std::shared_ptr<const Table>& table) {
    one(reinterpret_cast<std::uintptr_t>(table.get()));
  }
  void one(const UserFunction::Parameter& parameter) {
    const auto& [name, type] = parameter;
    all(name, type);
  }
  void one(const UserFunction& function) {
    const auto& [name, parameters, result, templates] = function;
    all(name, parameters, result, templates);
  }
  void one(const Footprint& footprint) {
    const auto& [name, parameters, shape] = footprint;
    all(name, parameters, shape);
  }
  void one(const Catalog& catalog) {
    const auto& [tables, functions, footprints, complete, extensions] = catalog;
    all(tables, functions, footprints, complete, extensions);
  }
  void one(const TableFile& file) {
    const auto& [table, location] = file;
    all(table, location);
  }
  void one(const PlanNode& node) {
    const auto& [archive, dialect, replicas, files, spatial, upload_limit, row_limit] = node;
    all(archive, dialect, replicas, files, spatial, upload_limit, row_limit);
  }
  void one(const TableSetting& setting) {
    const auto& [table, name, value, origin] = setting;
    all(table, name, value, origin);
  }
  void one(const Publication& publication) {
    const auto& [table, archive, name, view, retention] = publication;
    all(table, archive, name, view, retention);
  }
  void one(const Archive& archive) {
    // The last two are a service's, and no plan is kept for one.
    const auto& [node, format, distance, catalog, settings, publications, service, logins] =
        archive;
    all(node, format, distance, catalog, settings, publications);
  }
  void one(const LogDestination& log) {
    const auto& [url, level] = log;
    all(url, level);
  }
  void one(const Destination& destination) {
    const auto& [url, table] = destination;
    all(url, table);
  }
  void one(const CompileOptions& options) {
    const auto& [mode, catalog, spatial, optimise, dropouts] = options;
    all(mode, catalog, spatial, optimise, dropouts);
  }
};

}  // namespace

std::string metadata_key(const Federation& federation, const PlanOptions& options) {
  const auto& [archives, own_logs] = federation;
  const auto& [compile, strategy, order, partial, prober, logs, destination, indexes] = options;
  KeyWriter writer;
  writer.all(archives, own_logs, compile, strategy, order, partial, logs, destination);
  return std::move(writer.key);
}

}  // namespace adql::planning
