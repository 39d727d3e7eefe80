// Comforts only: every page and form works without this file.

function awaitResult() {
  const banner = document.querySelector("[data-events]");
  if (!banner) return;
  const events = new EventSource(banner.dataset.events);
  events.onmessage = () => {
    events.close();
    refresh();
  };
  events.addEventListener("place", (event) => (document.getElementById("place").textContent = event.data));
  // A browser reconnects after a broken connection, but not after an error page.
  events.onerror = () => events.readyState === EventSource.CLOSED && setTimeout(refresh, 2000);
}

async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  const html = response?.status < 500 && (await response.text().catch(() => null));
  if (!html) return setTimeout(refresh, 2000);
  if (response.redirected) return location.assign(response.url);
  const main = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  document.querySelector("main").replaceWith(main);
  document.getElementById("announcer").textContent = main.querySelector("h1").textContent;
  enhance();
}

function acceptDrops() {
  const input = document.querySelector(".drop input");
  if (!input) return;
  const zone = input.closest(".drop");
  input.addEventListener("change", () => {
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(size > input.dataset.limit ? input.dataset.tooLarge : "");
    zone.classList.toggle("filled", input.files.length > 0);
    if (input.files.length) input.reportValidity();
  });
  // The whole page is the target: a near miss would otherwise open the file and lose the form.
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    zone.classList.remove("over");
    input.files = event.dataTransfer.files;
    input.form.querySelector("button").focus();
    input.dispatchEvent(new Event("change"));
    if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      input.setCustomValidity("That is a folder. Drop the files in it, or a zip of it.");
      input.reportValidity();
    }
  });
}

function offerCopying() {
  if (!navigator.clipboard) return;
  for (const button of document.querySelectorAll("[data-copy]")) {
    button.hidden = false;
    button.onclick = async () => {
      await navigator.clipboard.writeText(button.parentElement.nextElementSibling.dataset.text);
      button.textContent = "Copied";
    };
  }
}

function dismissMenu() {
  const menu = document.querySelector(".menu");
  if (!menu) return;
  document.addEventListener("click", (event) => (menu.open &&= menu.contains(event.target)));
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
}

function enhance() {
  awaitResult();
  offerCopying();
}

acceptDrops();
dismissMenu();
enhance();
