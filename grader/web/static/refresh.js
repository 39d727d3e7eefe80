// Follows work in the background until it ends. Only #so-far is replaced, so the buttons keep their focus.

async function follow(address) {
  const response = await fetch(address).catch(() => null);
  const html = response?.status < 500 && (await response.text().catch(() => null));
  if (html) {
    const fresh = new DOMParser().parseFromString(html, "text/html");
    if (!fresh.querySelector("[data-refresh]")) return location.replace(address);
    document.getElementById("so-far").replaceWith(fresh.getElementById("so-far"));
  }
  setTimeout(follow, 1000, address);
}

setTimeout(follow, 300, document.querySelector("[data-refresh]").dataset.refresh);
