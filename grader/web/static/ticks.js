// Narrows a long list of tick boxes as one types. What is ticked stays in view.

for (const search of document.querySelectorAll("[data-narrows]")) {
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const labels = [...document.getElementById(search.dataset.narrows).querySelectorAll("label")];
  const names = labels.map((label) => fold(label.textContent));
  search.hidden = false;
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  search.addEventListener("input", () => {
    const words = fold(search.value).split(/\s+/);
    labels.forEach((label, at) => {
      label.hidden = !label.control.checked && !words.every((word) => names[at].includes(word));
    });
  });
}
