#include "cli/json/events.h"

#include "adql/runtime/watch/watch.h"
#include "base/json.h"
#include "cli/json/lines.h"

namespace adql::cli {

std::string event_lines(const std::vector<watch::Event>& events, watch::State& state) {
  std::string lines;
  for (const watch::Event& event : events) {
    const std::vector<Column>& columns = state.columns(event);
    Json row = Json::object();
    for (std::size_t i = 0; i < columns.size(); ++i)
      row[columns[i].name] = cell_json(event.row.at(i), columns[i].type);
    lines +=
        spell_json({{"name", event.name}, {"sequence", event.sequence}, {"row", std::move(row)}});
  }
  return lines;
}

std::string watch_line(const watch::Watch& watch) {
  Json json = {{"name", watch.name}, {"query", watch.query}, {"group", watch.group}};
  if (watch.every > 0) json["every"] = watch.every;
  if (watch.expires > 0) json["expires_in"] = watch.expires - watch::time_now();
  if (!watch.into.url.empty()) {
    json["into"] = watch.into.url;
    json["into_table"] = watch.into.table;
  }
  return spell_json(json);
}

watch::Watch read_watch_line(const std::string& line, watch::Watch defaults) {
  Json request = Json::parse(line, nullptr, false);
  const auto is_seconds = [](const Json& value) {
    return value.is_null() || (value.is_number() && value >= 0);
  };
  if (!request.is_object() || !request["name"].is_string() || !request["query"].is_string() ||
      !is_seconds(request["every"]) || !is_seconds(request["expires_in"])) {
    throw Error("bad-request"_code, "the line is not a standing query" + fault_in_json(line),
                R"(write one JSON object a line: {"name": "...", "query": "..."})");
  }
  defaults.name = request["name"].get<std::string>();
  defaults.query = request["query"].get<std::string>();
  if (!request["every"].is_null()) defaults.every = request["every"].get<double>();
  if (!request["expires_in"].is_null())
    defaults.expires = watch::time_now() + request["expires_in"].get<double>();
  return defaults;
}

}  // namespace adql::cli
