// The query's editor: highlighting, completion and the marks of diagnostics.

const KEYWORDS = `ALL AND AS ASC BEST BETWEEN BY CASE CAST CROSS DESC DISTINCT ELSE END EXCEPT EXISTS
  FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT INTO IS JOIN LEFT LIKE NATURAL NOT NULL OFFSET ON
  ONE OR ORDER OUTER OVER PARTITION RIGHT SELECT THEN TO TOP UNION USING WHEN WHERE WITH
  XMATCH`.split(/\s+/);

/** @type {(words: string[]) => Record<string, boolean>} */
const wordSet = (words) => Object.fromEntries(words.map((word) => [word.toLowerCase(), true]));

export class Editor {
  /**
   * @param {HTMLElement} parent
   * @param {Service} service Its tables may change later.
   * @param {{onChange: () => void, onRun: () => void}} listeners
   */
  constructor(parent, service, { onChange, onRun }) {
    this.service = service;
    this.view = CodeMirror(parent, {
      mode: { name: "sql", keywords: wordSet(KEYWORDS), builtin: wordSet(service.functions), support: {} },
      lineWrapping: true,
      screenReaderLabel: "ADQL query",
      hintOptions: { hint: () => this.completions(), completeSingle: false },
      extraKeys: { "Ctrl-Enter": onRun, "Cmd-Enter": onRun, "Ctrl-Space": "autocomplete", Tab: false, "Shift-Tab": false },
    });
    this.view.on("change", onChange);
    this.view.on("inputRead", () => {
      if (/\w\w$|[a-z_]\w*\.$/i.test(this.lineSoFar())) this.view.showHint();
    });
  }

  /** @type {string} */
  get text() {
    return this.view.getValue();
  }

  set text(text) {
    this.view.setValue(text);
  }

  /** @returns {string} */
  lineSoFar() {
    const { line, ch } = this.view.getCursor("from");
    return this.view.getLine(line).slice(0, ch);
  }

  /** @param {string} name */
  insert(name) {
    const { line, ch } = this.view.getCursor("to");
    const before = /[^\s(.]$/.test(this.lineSoFar()) ? " " : "";
    const after = /^[^\s),.]/.test(this.view.getLine(line).slice(ch)) ? " " : "";
    this.view.replaceSelection(before + name + after, "end", "insert");
    this.view.focus();
  }

  completions() {
    const cursor = this.view.getCursor();
    if (/string|comment|number/.test(this.view.getTokenTypeAt(cursor))) return null;
    const [dotted] = this.lineSoFar().match(/[\w.]*$/) || [""];
    const word = dotted.slice(dotted.lastIndexOf(".") + 1);
    const query = this.text.toLowerCase();
    const { tables, functions } = this.service;
    const used = tables.filter((table) => query.includes(table.name.toLowerCase()));
    const columns = (used.length ? used : tables).flatMap((table) => table.columns.map((column) => column.name));
    const words = word === dotted ? [...KEYWORDS, ...functions.map((name) => name.toUpperCase())] : [];

    /** @type {(names: string[], typed: string) => {text: string, from: object}[]} */
    const starting = (names, typed) =>
      [...new Set(names)]
        .filter((name) => name.toLowerCase().startsWith(typed.toLowerCase()))
        .map((text) => ({ text, from: { line: cursor.line, ch: cursor.ch - typed.length } }));
    const list = [...starting(tables.map((table) => table.name), dotted), ...starting([...columns, ...words], word)];
    // After a whole word, Enter must start a new line.
    const isWhole = list.some(({ text }) => [word, dotted].some((typed) => typed.toLowerCase() === text.toLowerCase()));
    return isWhole ? null : { list: list.slice(0, 100), from: cursor, to: cursor };
  }

  /**
   * Diagnostics count bytes of UTF-8, and JavaScript counts units of UTF-16.
   * @param {Pair} bytes
   */
  rangeOf(bytes) {
    const encoded = new TextEncoder().encode(this.text);
    const [begin, end] = bytes.map((byte) => new TextDecoder().decode(encoded.slice(0, byte)).length);
    return [Math.min(begin, this.text.length - 1), Math.max(end, begin + 1)].map((at) => this.view.posFromIndex(at));
  }

  /** @param {Diagnostic[]} diagnostics */
  mark(diagnostics) {
    for (const mark of this.view.getAllMarks()) mark.clear();
    for (const { line, bytes, severity } of diagnostics) {
      if (line && bytes) this.view.markText(...this.rangeOf(bytes), { className: severity });
    }
  }

  /** @param {Diagnostic} diagnostic */
  select({ line, bytes }) {
    this.view.focus();
    if (line && bytes) this.view.setSelection(...this.rangeOf(bytes));
  }
}
