// The list of tables and their columns.

import { byId, element } from "./dom.js";

/** @type {(table: TableFacts, insert: (name: string) => void) => HTMLElement} */
function tableEntry(table, insert) {
  /** @type {(name: string, note: string, title: string) => HTMLElement} */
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

/** @type {(tables: TableFacts[], insert: (name: string) => void) => void} */
export function showTables(tables, insert) {
  const [list, filter] = [byId("tables"), byId("filter")];
  list.replaceChildren(...tables.map((table) => tableEntry(table, insert)));
  list.firstChild.open = true;
  filter.value = "";
  filter.oninput = () => {
    for (const entry of list.children) {
      entry.hidden = !entry.textContent.toLowerCase().includes(filter.value.toLowerCase());
    }
  };
}
