// What goes to the clipboard comes as a promise, since a browser lets only a click start the copying.

/** @param {Record<string, Promise<Blob | string>>} contents by their types */
async function write(contents) {
  const typed = Object.entries(contents).map(([type, content]) => /** @type {const} */ ([type, content.then((it) => new Blob([it], { type }))]));
  // The content's own failure says more than the clipboard's.
  await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(typed))]).finally(() => Promise.all(typed.map(([, blob]) => blob)));
}

/**
 * @param {string} type
 * @param {Promise<Blob>} content
 */
export function copy(type, content) {
  return write({ [type]: content });
}

/**
 * @param {[string, number | null][][]} rows each cell as it is shown, with its exact value if it is a number
 * @returns {string}
 */
function markup(rows) {
  const table = document.createElement("table");
  table.style.borderCollapse = "collapse";
  for (const [index, cells] of rows.entries()) {
    const row = table.insertRow();
    for (const [text, number] of cells) {
      const cell = row.appendChild(Object.assign(document.createElement(index ? "td" : "th"), { textContent: text }));
      Object.assign(cell.style, { border: "1px solid #ccc", padding: "3px 8px", textAlign: number === null ? "left" : "right" });
      if (number === null) continue;
      // Spreadsheets prefer this form to the plain one, and each reads the exact value from an attribute of its own.
      cell.setAttribute("x:num", String(number));
      cell.setAttribute("sdval", String(number));
      cell.dataset.sheetsValue = JSON.stringify({ 1: 3, 3: number });
    }
  }
  return `<meta charset="utf-8">${table.outerHTML}`;
}

/**
 * @param {Promise<Blob>} plain cells between tabs
 * @param {string} json the rows, for `markup`
 */
export function copyTable(plain, json) {
  return write({ "text/plain": plain, "text/html": Promise.resolve(markup(JSON.parse(json))) });
}
