// Filters as you type. The server does the filtering, so the result is the same as without this file.

const view = document.getElementById("view");
let pause, asking;

async function show() {
  const address = `?${new URLSearchParams(new FormData(view))}`;
  asking?.abort();
  const { signal } = (asking = new AbortController());
  try {
    const html = await (await fetch(address, { signal })).text();
    const found = new DOMParser().parseFromString(html, "text/html").getElementById("found");
    if (!found) return location.assign(address); // signed out, or an error page
    document.getElementById("found").replaceWith(found);
    document.getElementById("announcer").textContent = document.getElementById("count").textContent;
    history.replaceState(null, "", address);
  } catch {
    if (!signal.aborted) view.querySelector("button").hidden = false;
  }
}

if (view) {
  view.querySelector("button").hidden = true;
  view.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(show, 120);
  });
}
