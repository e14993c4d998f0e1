// Joins the page's parts, and keeps the query between visits.

import { byId, element } from "./dom.js";
import { Editor } from "./editor.js";
import { ask, diagnosticsOf, download, uploadsIn, urlOf } from "./requests.js";
import { showResult, showTranslation } from "./results.js";
import { showTables } from "./sidebar.js";

/** A link that was written by hand may have a bare %, as in LIKE 'a%'. */
function linkedQuery() {
  const escapes = /%0[9ad]|%[2-7][\da-f]|%[c-f][\da-f](%[89ab][\da-f])+/gi;
  return location.hash.slice(1).replace(escapes, (escape) => {
    try {
      return decodeURIComponent(escape);
    } catch {
      return escape;
    }
  });
}

class Page {
  /** @param {Service} service */
  constructor(service) {
    this.tables = service.tables;
    this.editor = new Editor(byId("editor"), service, { onChange: () => this.edited(), onRun: () => this.run() });
    /** @type {Map<string, File>} */
    this.uploads = new Map();
    this.checking = new AbortController();
    this.running = new AbortController();
    this.checkTimer = 0;
    this.lastRun = "";
    this.lastSummary = "";
  }

  listTables() {
    showTables(this.tables, (name) => this.editor.insert(name));
  }

  /** @param {string} query */
  open(query) {
    const { href } = location;
    this.editor.text = query;
    history.replaceState(null, "", href);
  }

  edited() {
    sessionStorage.setItem("query", this.editor.text);
    // The link no longer gives this query, and would replace it on a reload.
    if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
    this.editor.mark([]);
    this.stopChecking();
    this.checkTimer = setTimeout(() => this.check(), 400);
  }

  stopChecking() {
    clearTimeout(this.checkTimer);
    this.checking.abort();
  }

  async check() {
    const { signal } = (this.checking = new AbortController());
    // A large upload would be sent again at every pause in typing.
    const files = [...uploadsIn(this.editor.text, this.uploads).values()];
    const isLight = files.every((file) => file.size < 1e6) && this.editor.text.trim();
    const reply = isLight ? await ask("check", this.editor.text, this.uploads, signal) : { diagnostics: [] };
    if (signal.aborted) return;
    this.showDiagnostics(reply.diagnostics);
    showTranslation(reply);
  }

  /**
   * Newer work replaces the older, whose end then changes nothing on the page.
   * @template T
   * @param {string} status
   * @param {(signal: AbortSignal) => Promise<T>} work
   * @returns {Promise<T | null>}
   */
  async whileStoppable(status, work) {
    this.running.abort();
    const own = (this.running = new AbortController());
    byId("status").textContent = status;
    byId("stop").hidden = false;
    const outcome = await work(own.signal);
    if (own !== this.running) return null;
    byId("stop").hidden = true;
    byId("status").textContent = own.signal.aborted ? "Stopped" : "";
    return own.signal.aborted ? null : outcome;
  }

  async run() {
    const query = (this.lastRun = this.editor.text);
    this.stopChecking();
    history.replaceState(null, "", "#" + encodeURIComponent(query));
    showResult({});
    this.showDiagnostics([]);
    const reply = await this.whileStoppable("Running…", (signal) => ask("run", query, this.uploads, signal));
    if (!reply) return;
    showResult(reply);
    this.lastSummary = byId("status").textContent;
    showTranslation(reply);
    this.showDiagnostics(reply.diagnostics, query === this.editor.text);
  }

  /** @param {string} extension */
  async save(extension) {
    const faults = await this.whileStoppable("Downloading…", (signal) =>
      download(this.lastRun, this.uploads, extension, signal).then(() => [], diagnosticsOf));
    if (!faults) return;
    this.showDiagnostics(faults);
    byId("status").textContent = this.lastSummary;
  }

  /** @param {File} file */
  async upload(file) {
    const stem = file.name.split(".")[0].replace(/\W/g, "_").toLowerCase();
    const isFree = /^[a-z]/.test(stem) && !this.tables.some((table) => table.name.toLowerCase() === stem);
    const name = isFree ? stem : `my_${stem}`;
    const reply = await this.whileStoppable("Uploading…", (signal) =>
      ask("check", `SELECT * FROM TAP_UPLOAD."${name}"`, new Map([[name, file]]), signal));
    if (reply) this.showDiagnostics(reply.diagnostics, false);
    if (!reply || !reply.columns) return;
    this.uploads.set(name, file);
    const columns = reply.columns.map((column) =>
      ({ ...column, name: /^[a-z]\w*$/i.test(column.name) ? column.name : `"${column.name.replace(/"/g, '""')}"` }));
    const table = { name: `TAP_UPLOAD.${name}`, description: file.name, columns };
    this.tables.splice(0, Infinity, table, ...this.tables.filter((other) => other.name !== table.name));
    this.listTables();
    byId("status").textContent = `Your table is ${table.name}`;
  }

  /** @param {Diagnostic[]} diagnostics */
  showDiagnostics(diagnostics, areOfThisText = true) {
    if (areOfThisText) this.editor.mark(diagnostics);
    byId("diagnostics").replaceChildren(...diagnostics.map((diagnostic) => {
      const { line, column, code, severity, message, hint } = diagnostic;
      const label = element("code", "", `${line ? `${line}:${column} ` : ""}${code} `);
      const item = element("li", severity, label, hint ? `${message} — ${hint}` : message);
      return Object.assign(item, { onclick: () => this.editor.select(diagnostic) });
    }));
  }
}

async function start() {
  byId("tap-url").textContent = urlOf("tap");
  /** @type {Service} */
  const service = await (await fetch(urlOf("api/service"))).json();
  service.tables.sort((a, b) => Number(a.name.startsWith("TAP_SCHEMA.")) - Number(b.name.startsWith("TAP_SCHEMA.")));
  const page = new Page(service);
  page.listTables();
  page.open(linkedQuery() || sessionStorage.getItem("query") || service.examples[0].query);
  window.onhashchange = () => linkedQuery() && page.open(linkedQuery());

  const [examples, upload] = [byId("examples"), byId("upload")];
  examples.append(...service.examples.map(({ title, query }) => new Option(title, query)));
  examples.onchange = () => {
    page.editor.text = examples.value;
    examples.value = "";
  };
  byId("choose-upload").onclick = () => upload.click();
  upload.onchange = () => {
    if (upload.files.length) page.upload(upload.files[0]);
    upload.value = "";
  };
  byId("run").onclick = () => page.run();
  byId("stop").onclick = () => page.running.abort();
  for (const button of byId("downloads").children) button.onclick = () => page.save(button.value);
}

start();
