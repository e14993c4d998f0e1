// Shows what the service says of a query: its rows, its SQL and its plan.

import { byId, element, inDigits } from "./dom.js";
import { showSky } from "./sky.js";

/** @param {Reply} reply */
export function showTranslation({ sql, plan = "" }) {
  byId("translation").hidden = !sql;
  if (!sql) return;
  const dialect = byId("dialect");
  if (!dialect.length) dialect.append(...Object.keys(sql).map((name) => new Option(name)));
  dialect.onchange = () => (byId("sql").textContent = sql[dialect.value]);
  dialect.onchange();
  byId("plan").src = "data:image/svg+xml," + encodeURIComponent(plan);
}

/** @type {(result: Result) => string} */
function summaryOf({ rows, count, more }) {
  const all = `${more ? "Over " : ""}${inDigits(count)} row${count === 1 ? "" : "s"}`;
  return rows.length < count ? `${all}; the first ${rows.length} are shown` : all;
}

/** @param {Partial<Reply>} reply */
export function showResult({ columns = [], result }) {
  byId("result").hidden = !result;
  byId("status").textContent = result ? summaryOf(result) : "";
  byId("rows").replaceChildren();
  if (!result) return;
  const kinds = columns.map((column) => (column.numeric ? "numeric" : ""));
  const headings = columns.map(({ name, unit }, i) => element("th", kinds[i], name, element("small", "", unit && ` ${unit}`)));
  const rows = result.rows.map((row) =>
    row.map((value, i) => (value === null ? element("td", `${kinds[i]} null`, "NULL") : element("td", kinds[i], value))));
  byId("rows").append(...[headings, ...rows].map((cells) => element("tr", "", ...cells)));
  showSky(result);
}
