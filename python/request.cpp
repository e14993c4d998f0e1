#include "python/request.h"

#include <functional>

#include "base/number_range.h"
#include "schema/merge.h"

namespace adql::python {
namespace {

Reply answer(const std::function<void(Reply&)>& work) {
  Reply reply;
  try {
    work(reply);
  } catch (const Error& error) {
    reply.diagnostics.add(error.diagnostic());
  }
  return reply;
}

Mode mode_of(const Request& request) {
  return request.strict ? Mode::Strict : Mode::Extended;
}

Sources sources_of(const Request& request) {
  Sources sources{.database = request.db, .query = request.query};
  for (const std::string& path : request.schemas) {
    append_catalog(sources.published, read_tableset_file(path));
  }
  for (const std::string& udf : request.udfs) {
    sources.published.functions.push_back(parse_signature(udf));
  }
  for (const auto& [name, path] : request.files) sources.files.push_back(file_input(name, path));
  for (const auto& [table, key, value] : request.match) {
    sources.overrides.push_back({table, key, value, "an argument"});
  }
  return sources;
}

Federation federation_of(const Request& request, const Sources& sources) {
  FederationParts parts{.replicas = request.archives, .own_catalog = sources.published};
  if (!request.federation.empty()) parts.file = request.federation;
  if (!request.db.empty()) parts.replicas.emplace_back("", request.db);
  for (const auto& [name, path] : request.files) parts.own_files.push_back({name, path});
  return gather_federation(parts);
}

/// Plans a request, and keeps the archives open for running it.
struct Planned {
  Planned(const Request& request, bool will_run, const Cancellation& cancellation, Reply& reply)
      : sources(sources_of(request)), executor(federation_of(request, sources)) {
    const Description description =
        describe_archives(executor, {.live = will_run, .query = request.query}, cancellation);
    for (const MatchOverride& setting : sources.overrides) {
      apply_override(executor.federation(), setting);
    }
    PlanOptions options{.compile = {.mode = mode_of(request), .catalog = sources.published}};
    if (will_run) options.prober = executor.prober(cancellation, report);
    planning = plan(request.query, executor.federation(), options);
    account_for_failures(description.failures, planning);
    reply.diagnostics.add(description.warnings);
    reply.diagnostics.add(planning.diagnostics);
  }

  Sources sources;
  Executor executor;
  Report report;
  Planning planning;
};

void collect(RowReader& rows, const std::vector<Column>& columns, Reply& reply) {
  reply.columns = columns;
  reply.values.resize(columns.size());
  for (Row row; rows.next(row);) {
    for (std::size_t i = 0; i < row.size(); ++i) reply.values[i].push_back(row[i]);
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    NumberRange range;
    for (const Value& cell : reply.values[i]) range.add(cell);
    reply.columns[i].type = range.plainest(columns[i].type);
  }
}

}  // namespace

Reply find_nodes(const Request& request, const Cancellation& /*cancellation*/) {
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

Reply translate_query(const Request& request, const Cancellation& cancellation) {
  return answer([&](Reply& reply) {
    const Session session(sources_of(request), Session::Purpose::Describe, cancellation);
    const Translation translation =
        translate(request.query, find_dialect(request.argument),
                  {.mode = mode_of(request), .catalog = session.catalog()});
    reply.diagnostics = session.warnings();
    reply.diagnostics.add(translation.diagnostics);
    reply.text = translation.sql;
  });
}

Reply plan_query(const Request& request, const Cancellation& cancellation) {
  return answer([&](Reply& reply) {
    const Planned planned(request, false, cancellation, reply);
    if (planned.planning.ok()) reply.text = write_plan(planned.planning.plan, request.argument);
  });
}

Reply run_query(const Request& request, const Cancellation& cancellation) {
  if (!request.archives.empty() || !request.federation.empty()) {
    return answer([&](Reply& reply) {
      Planned planned(request, true, cancellation, reply);
      if (!planned.planning.ok()) return;
      const ExecPlan& plan = planned.planning.plan;
      collect(*planned.executor.run(plan, cancellation, planned.report), plan.columns, reply);
      reply.diagnostics.add(planned.report.warnings());
    });
  }
  return answer([&](Reply& reply) {
    Session session(sources_of(request), Session::Purpose::OneQuery, cancellation);
    const Translation translation = translate(
        request.query, session.dialect(), {.mode = mode_of(request), .catalog = session.catalog()});
    reply.diagnostics = session.warnings();
    reply.diagnostics.add(translation.diagnostics);
    if (!translation.ok()) return;
    Report report;
    collect(*session.run(translation, cancellation, report), translation.columns, reply);
    reply.diagnostics.add(report.warnings());
  });
}

Reply write_table(const std::string& path, const std::vector<Column>& columns,
                  const std::vector<std::vector<Value>>& values) {
  return answer([&](Reply& /*reply*/) {
    const auto writer = create_table(path, {.columns = columns}, TableFormat::VoTableBinary);
    Row row(values.size());
    for (std::size_t i = 0; !values.empty() && i < values.front().size(); ++i) {
      for (std::size_t j = 0; j < values.size(); ++j) row[j] = values[j].at(i);
      writer->write(row);
    }
    writer->finish();
  });
}

}  // namespace adql::python
