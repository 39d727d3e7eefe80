// Moves up and down the columns of an exam's results, and warns before typed ones are lost.

for (const form of document.querySelectorAll("form.results")) {
  let unsaved = "unsaved" in form.dataset;
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  form.addEventListener("keydown", (event) => {
    const cell = event.target.closest("td");
    const way = { Enter: "next", ArrowDown: "next", ArrowUp: "previous" }[event.key];
    if (!way || !cell || !event.target.matches("input")) return;
    event.preventDefault();
    const row = cell.parentElement[`${way}ElementSibling`];
    const field = row?.cells[cell.cellIndex].querySelector("input:not([type=hidden])");
    field?.focus();
    field?.select();
    if (!field && event.key === "Enter") form.querySelector("footer button")?.focus();
  });
  form.querySelector(".bad input:not([type=hidden])")?.focus();
}
