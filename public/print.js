// Prints a report alone. The page's own layout scrolls inside the window, so it cannot be cut into pages.

/**
 * @param {string} title the name that the browser gives the PDF
 * @param {string} markup from the report's writer, which escapes every text
 */
export function print(title, markup) {
  document.querySelector(".printout")?.remove();
  const [sheet, pageTitle] = [Object.assign(document.createElement("div"), { className: "printout", innerHTML: markup }), document.title];
  document.body.append(sheet);
  document.title = title;
  const tidy = () => {
    sheet.remove();
    document.title = pageTitle;
  };
  addEventListener("afterprint", tidy, { once: true });
  globalThis.print();
}

/** What both A4 and Letter hold, on their sides and within margins of a centimetre. */
const PAGE = { width: 975, height: 710 };

/**
 * Prints a board on one page. Its charts are drawn for its present width, so it is scaled and not laid out again.
 * @param {HTMLElement} board
 */
export function printBoard(board) {
  const [width, height] = [board.clientWidth, board.scrollHeight];
  board.style.setProperty("--print-width", `${width}px`);
  board.style.setProperty("--print-zoom", String(Math.min(PAGE.width / width, PAGE.height / height)));
  globalThis.print();
}
