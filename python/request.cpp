#include "python/request.h"

#include <utility>

#include "base/number_range.h"
#include "schema/merge.h"

namespace adql::python {
namespace {

Mode mode_of(const Request& request) {
  return request.strict ? Mode::Strict : Mode::Extended;
}

Sources sources_of(const Request& request) {
  FederationParts parts{.replicas = request.archives};
  if (!request.federation.empty()) parts.file = request.federation;
  for (const auto& [name, path] : request.files) parts.own_files.push_back({name, path});
  Sources sources{.database = request.db,
                  .query = request.query,
                  .federation = gather_federation(parts),
                  .is_personal = true};
  for (const auto& table : request.tables) {
    sources.files.push_back({table.first, [&table] {
                               return open_memory_table(table.second, "table " + table.first);
                             }});
  }
  for (const std::string& path : request.schemas) {
    append_catalog(sources.published, read_tableset_file(path));
  }
  for (const auto& [table, key, value] : request.match) {
    sources.overrides.push_back({table, key, value, "an argument"});
  }
  return sources;
}

CompileOptions compile_options_of(const Request& request) {
  Catalog catalog;
  for (const std::string& udf : request.udfs) catalog.functions.push_back(parse_signature(udf));
  for (const auto& [name, file] : request.mocs)
    catalog.footprints.push_back(read_moc_file(name, file));
  return {.mode = mode_of(request), .catalog = std::move(catalog)};
}

/// Gives each column that may hold huge numbers the plainest type that holds those that it has.
void narrow_types(Reply& reply) {
  std::vector<Column>& columns = reply.columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!may_be_huge(columns[i].type)) continue;
    NumberRange range;
    Value cell;
    for (const Batch& batch : reply.batches) {
      for (std::size_t row = 0; row < batch.rows; ++row) {
        batch.columns[i].get(row, cell);
        range.add(cell);
      }
    }
    columns[i].type = range.plainest(columns[i].type);
  }
}

}  // namespace

Reply answer(const std::function<void(Reply&)>& work) {
  Reply reply;
  try {
    work(reply);
  } catch (const Error& error) {
    reply.diagnostics.add(error.diagnostic());
  }
  return reply;
}

Reply find_nodes(const Request& request) {
  return answer([&](Reply& reply) {
    const Parsed parsed =
        request.tree ? Parsed{request.tree} : parse(request.query, mode_of(request));
    reply.diagnostics = parsed.diagnostics;
    if (!parsed.tree) return;
    if (request.argument.empty()) {
      reply.found.emplace_back(*parsed.tree);
      return;
    }
    for (const XpathHit& hit : find_xpath(*parsed.tree, request.argument)) {
      if (hit.value) {
        reply.found.emplace_back(*hit.value);
      } else {
        reply.found.emplace_back(*hit.node);
      }
    }
  });
}

Reply Connection::open(const Cancellation& cancellation) {
  return answer([&](Reply& reply) {
    const auto warn = [this](const Diagnostic& warning) {
      const std::lock_guard lock(warnings_mutex_);
      warnings_.add(warning);
    };
    const Resources resources{request_.threads,
                              request_.memory.empty() ? 0 : parse_memory_size(request_.memory)};
    session_ =
        std::make_unique<Session>(sources_of(request_), purpose_, cancellation,
                                  ExecutorOptions{.max_fetch = request_.max_fetch,
                                                  .read = {.warn = warn, .resources = resources}});
    compile_ = compile_options_of(request_);
    reply.diagnostics = take_warnings();
    reply.diagnostics.add(session().warnings());
  });
}

Diagnostics Connection::take_warnings() {
  const std::lock_guard lock(warnings_mutex_);
  return std::exchange(warnings_, {});
}

Reply Connection::translate() const {
  return answer([&](Reply& reply) {
    CompileOptions options{.mode = compile_.mode, .catalog = session().catalog()};
    append_catalog(options.catalog, compile_.catalog);
    const Translation translation =
        adql::translate(request_.query, find_dialect(request_.argument), options);
    reply = {translation.diagnostics, translation.sql};
  });
}

Reply Connection::plan() const {
  return answer([&](Reply& reply) {
    const Planning planning = session().plan(request_.query, {compile_});
    reply.diagnostics = planning.diagnostics;
    if (!planning.ok()) return;
    reply.text = write_plan(planning.plan, request_.argument);
    reply.picture = plan_to_svg(planning.plan);
  });
}

void Cursor::start(Reply& reply) {
  Session& session = connection_->session();
  const std::lock_guard lock(connection_->planning_mutex_);
  if (query_ != connection_->request_.query) session.prepare(query_, cancellation_);
  is_started_ = true;
  planning_ = session.plan(query_, {.compile = connection_->compile_,
                                    .prober = session.executor().prober(cancellation_, report_)});
  reply.diagnostics = planning_.diagnostics;
  if (planning_.ok()) rows_ = session.run(planning_.plan, cancellation_, report_);
}

Reply Cursor::fetch(std::optional<std::size_t> least_rows) {
  return answer([&](Reply& reply) {
    if (!is_started_) start(reply);
    reply.columns = planning_.plan.columns;
    while (rows_ && (!least_rows || reply.rows < *least_rows)) {
      if (Batch batch; rows_->next_batch(batch)) {
        reply.rows += reply.batches.emplace_back(std::move(batch)).rows;
      } else {
        rows_.reset();
        reply.diagnostics.add(report_.warnings(planning_.diagnostics));
      }
    }
    reply.diagnostics.add(connection_->take_warnings());
    if (!least_rows) narrow_types(reply);  // The parts of a stream must agree in their types.
  });
}

void Cursor::close() {
  rows_.reset();
  connection_.reset();
}

}  // namespace adql::python
