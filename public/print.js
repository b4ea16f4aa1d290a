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
