// Talks to the service.

/**
 * With no user or password, which `fetch` would refuse.
 * @type {(path: string) => URL}
 */
export const urlOf = (path) => new URL(path, location.origin + location.pathname);

/** @typedef {Map<string, File>} Uploads By their tables' names. */

/** @type {(query: string, uploads: Uploads) => Uploads} */
export const uploadsIn = (query, uploads) =>
  new Map([...uploads].filter(([name]) => new RegExp(`\\b${name}\\b`, "i").test(query)));

/** @type {(path: string, query: string, uploads: Uploads, signal?: AbortSignal) => Promise<Response>} */
async function send(path, query, uploads, signal) {
  // A form would turn each line break into two bytes, and so move the places of diagnostics.
  const parts = new FormData();
  parts.append("QUERY", new Blob([query]), "");
  for (const [name, file] of uploadsIn(query, uploads)) {
    parts.append("UPLOAD", `${name},param:${name}`);
    parts.append(name, file, name);
  }
  const response = await fetch(urlOf(path), { method: "POST", body: parts, signal });
  if (response.ok) return response;
  const text = await response.text();
  const status = text.startsWith("<") && new DOMParser().parseFromString(text, "text/xml").querySelector("INFO");
  throw new Error(status ? String(status.textContent) : text);
}

/** @type {(error: any) => Diagnostic[]} */
export const diagnosticsOf = (error) =>
  error.name === "AbortError" ? [] : [{ severity: "error", code: "", message: error.message }];

/**
 * Hanging up by `signal` cancels the query.
 * @type {(action: "check" | "run", query: string, uploads: Uploads, signal?: AbortSignal) => Promise<Reply>}
 */
export async function ask(action, query, uploads, signal) {
  try {
    return await (await send(`api/${action}`, query, uploads, signal)).json();
  } catch (error) {
    return { diagnostics: diagnosticsOf(error) };
  }
}

/** @type {(query: string, uploads: Uploads, extension: string, signal: AbortSignal) => Promise<void>} */
export async function download(query, uploads, extension, signal) {
  const response = await send(`tap/sync?LANG=ADQL&RESPONSEFORMAT=${extension}`, query, uploads, signal);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: `result.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
