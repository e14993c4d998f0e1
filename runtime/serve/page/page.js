"use strict";

// Names and values are only ever set as text, so that markup in them stays text.

const byId = (id) => document.getElementById(id);
const query = byId("query");
let sqlByDialect = {};
let pending = new AbortController();
let checkTimer;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function insert(text) {
  query.setRangeText(text, query.selectionStart, query.selectionEnd, "end");
  query.focus();
  queryChanged();
}

function tableEntry(table) {
  const insertion = (name, note, title) => {
    const button = element("button", "", element("code", "", name), element("small", "", note));
    return Object.assign(button, { title, onclick: () => insert(name) });
  };
  const entry = element("details", "", element("summary", "", table.name));
  if (table.description) entry.append(element("p", "", table.description));
  entry.append(insertion(table.name, "table", "Insert the name"));
  for (const column of table.columns) {
    entry.append(insertion(column.name, `${column.dataType} ${column.unit}`, column.description));
  }
  return entry;
}

// Diagnostics count bytes of UTF-8, and JavaScript counts units of UTF-16.
function offsetOf(byte) {
  return new TextDecoder().decode(new TextEncoder().encode(query.value).slice(0, byte)).length;
}

function showMarks(diagnostics) {
  const text = query.value + " \n";
  const placed = diagnostics.filter((d) => d.line > 0).sort((a, b) => a.bytes[0] - b.bytes[0]);
  const pieces = [];
  let done = 0;
  for (const diagnostic of placed) {
    const begin = Math.max(offsetOf(diagnostic.bytes[0]), done);
    const end = Math.max(offsetOf(diagnostic.bytes[1]), begin + 1);
    pieces.push(text.slice(done, begin), element("mark", diagnostic.severity, text.slice(begin, end)));
    done = end;
  }
  byId("marks").replaceChildren(...pieces, text.slice(done));
  byId("marks").scrollTop = query.scrollTop;
}

function showDiagnostics(diagnostics) {
  showMarks(diagnostics);
  byId("diagnostics").replaceChildren(...diagnostics.map((diagnostic) => {
    const place = diagnostic.line ? `${diagnostic.line}:${diagnostic.column} ` : "";
    const hint = diagnostic.hint ? ` — ${diagnostic.hint}` : "";
    const label = element("code", "", `${place}${diagnostic.code} `);
    const item = element("li", diagnostic.severity, label, diagnostic.message + hint);
    item.onclick = () => {
      query.focus();
      if (diagnostic.line) query.setSelectionRange(...diagnostic.bytes.map(offsetOf));
    };
    return item;
  }));
}

function showSql() {
  byId("sql").textContent = sqlByDialect[byId("dialect").value];
}

function showTranslation(reply) {
  byId("translation").hidden = !reply.sql;
  if (!reply.sql) return;
  sqlByDialect = reply.sql;
  if (!byId("dialect").length) {
    byId("dialect").append(...Object.keys(reply.sql).map((name) => new Option(name)));
  }
  showSql();
  byId("plan").src = "data:image/svg+xml," + encodeURIComponent(reply.plan);
}

function showRows({ columns, rows }) {
  const kind = (i) => (columns[i].numeric ? "numeric" : "");
  const heading = (column, i) =>
    element("th", kind(i), column.name, element("small", "", column.unit && ` ${column.unit}`));
  const cell = (value, i) => element("td", kind(i) + (value === null ? " null" : ""), value ?? "NULL");
  byId("rows").replaceChildren(
    element("tr", "", ...columns.map(heading)),
    ...rows.map((row) => element("tr", "", ...row.map(cell))),
  );
}

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

// Longitude grows to the left, as on the sky, and a field across 0 stays in one piece.
function showSky({ columns, rows, position = [] }) {
  const indexes = position.map((name) => columns.findIndex((column) => column.name === name));
  const points = rows
    .map((row) => indexes.map((i) => parseFloat(row[i])))
    .filter((point) => point.length && point.every(Number.isFinite));
  byId("sky").toggleAttribute("hidden", !points.length);
  if (!points.length) return;

  const extent = (values) => Math.max(...values) - Math.min(...values);
  const middle = (values) => Math.min(...values) + extent(values) / 2;
  const plain = points.map(([lon]) => lon);
  const wrapped = plain.map((lon) => (lon > 180 ? lon - 360 : lon));
  const lons = extent(wrapped) < extent(plain) / 2 ? wrapped : plain;
  const lats = points.map(([, lat]) => lat);
  const [lon0, lat0] = [middle(lons), middle(lats)];
  const squeeze = Math.max(Math.cos((lat0 * Math.PI) / 180), 0.01);
  const half = 0.55 * Math.max(extent(lons) * squeeze, extent(lats), 0.001);
  const digits = Math.max(0, Math.ceil(-Math.log10(half)) + 1);

  const sky = byId("sky");
  sky.replaceChildren(shape("rect", { x: 58, y: 1, width: 320, height: 320 }));
  lons.forEach((lon, i) => {
    const [cx, cy] = [218 - (160 * (lon - lon0) * squeeze) / half, 161 - (160 * (lats[i] - lat0)) / half];
    sky.append(shape("circle", { cx, cy, r: 2.5 }));
  });
  for (const step of [-0.75, 0, 0.75]) {
    const [lon, lat] = [(lon0 - (step * half) / squeeze + 720) % 360, lat0 - step * half];
    sky.append(shape("text", { x: 218 + 160 * step, y: 336, "text-anchor": "middle" }, lon.toFixed(digits)));
    if (Math.abs(lat) > 90) continue;
    sky.append(shape("text", { x: 54, y: 165 + 160 * step, "text-anchor": "end" }, lat.toFixed(digits)));
  }
  const caption = `${position[0]} across, ${position[1]} up, in degrees`;
  sky.append(shape("text", { x: 218, y: 354, "text-anchor": "middle" }, caption));
}

// A newer request replaces the one before, and hanging up cancels its query.
async function ask(action) {
  pending.abort();
  pending = new AbortController();
  const body = new URLSearchParams({ QUERY: query.value });
  const url = new URL(`api/${action}`, location.origin + location.pathname);
  try {
    const response = await fetch(url, { method: "POST", body, signal: pending.signal });
    if (!response.ok) throw new Error(await response.text());
    const reply = await response.json();
    showDiagnostics(reply.diagnostics);
    showTranslation(reply);
    return reply;
  } catch (error) {
    if (error.name !== "AbortError") showDiagnostics([{ severity: "error", code: "", message: error.message }]);
    return {};
  }
}

async function run() {
  clearTimeout(checkTimer);
  history.replaceState(null, "", "#" + encodeURIComponent(query.value));
  byId("status").textContent = "Running…";
  byId("stop").hidden = false;
  const reply = await ask("run");
  byId("stop").hidden = true;
  byId("result").hidden = !reply.rows;
  byId("status").textContent = "";
  if (!reply.rows) return;
  const count = reply.rows.length;
  byId("status").textContent = `${reply.more ? "The first " : ""}${count} row${count === 1 ? "" : "s"}`;
  showRows(reply);
  showSky(reply);
}

function queryChanged() {
  showMarks([]);
  clearTimeout(checkTimer);
  if (byId("stop").hidden) checkTimer = setTimeout(() => ask("check"), 400);
}

async function start() {
  const base = location.origin + location.pathname;
  byId("tap-url").textContent = new URL("tap", base);
  const tables = await (await fetch(new URL("api/tables", base))).json();
  const isMetadata = (table) => table.name.startsWith("TAP_SCHEMA.");
  tables.sort((a, b) => isMetadata(a) - isMetadata(b));
  byId("tables").replaceChildren(...tables.map(tableEntry));
  byId("tables").firstChild.open = true;
  query.value = decodeURIComponent(location.hash.slice(1)) || `SELECT TOP 100 *\nFROM ${tables[0].name}`;
  await ask("check");
}

query.oninput = queryChanged;
query.onscroll = () => (byId("marks").scrollTop = query.scrollTop);
query.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
};
byId("run").onclick = run;
byId("stop").onclick = () => pending.abort();
byId("dialect").onchange = showSql;
byId("filter").oninput = ({ target }) => {
  for (const entry of byId("tables").children) {
    entry.hidden = !entry.textContent.toLowerCase().includes(target.value.toLowerCase());
  }
};
start();
