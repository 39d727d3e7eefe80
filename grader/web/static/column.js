// Saves a written test's marks as they are typed. Until the server has a mark, the tab keeps a draft of it.

const form = document.querySelector("form.column");
const tally = document.getElementById("tally");
const reason = form.querySelector("[name=reason]");
const rows = [...form.querySelectorAll("[name=row]")].map(({ value: id, parentElement: cell }) => {
  const [, was, seen, input] = cell.querySelectorAll("input");
  // `theirs` is the version of a colleague's edit that this row shows, until Enter in the row accepts it.
  return { id, was, seen, input, said: cell.nextElementSibling, line: cell.parentElement, theirs: null };
});
const placeOf = new Map(rows.map((row, place) => [row.input, place]));
const waiting = new Set();
let sending = [];

const typed = (row) => row.input.value.trim();
const isUnsaved = (row) => typed(row) !== row.was.value || sending.includes(row);
const draftKey = (row) => `${form.dataset.drafts} ${row.id}`;

function say(row, tone, words) {
  row.line.className = tone;
  row.said.textContent = words;
  row.input.setAttribute("aria-invalid", tone === "bad");
}

function keepDraft(row) {
  if (isUnsaved(row)) sessionStorage.setItem(draftKey(row), JSON.stringify([typed(row), row.seen.value]));
  else sessionStorage.removeItem(draftKey(row));
}

function count() {
  const stuck = rows.filter((row) => isUnsaved(row) && !waiting.has(row) && !sending.includes(row));
  const entered = rows.filter((row) => row.was.value).length;
  const failed = stuck.filter((row) => row.line.className === "bad");
  tally.className = failed.length ? "bad" : "";
  if (failed.length) tally.href = `#${failed[0].input.id}`;
  else tally.removeAttribute("href");
  if (failed.length) tally.textContent = `${failed.length} not saved`;
  else tally.textContent = sending.length ? "Saving…" : `${entered} of ${rows.length} entered`;
}

function acceptTheirs(row) {
  row.seen.value = row.theirs ?? row.seen.value;
  row.theirs = null;
}

function save(row) {
  if (isUnsaved(row) && row.theirs === null) waiting.add(row);
}

// One request at a time, so that each names the version that the one before it made.
async function send() {
  if (sending.length) return;
  sending = [...waiting].filter((row) => typed(row) !== row.was.value && row.theirs === null);
  waiting.clear();
  count();
  if (!sending.length) return;
  const body = new URLSearchParams({ csrf: form.querySelector("[name=csrf]").value, reason: reason.value });
  for (const row of sending) {
    body.append("row", row.id);
    for (const field of [row.input, row.was, row.seen]) body.append(field.name, field.value.trim());
    say(row, "", "Saving…");
  }
  const headers = { accept: "application/json" };
  const request = fetch(form.action, { method: "POST", body, headers, signal: AbortSignal.timeout(20_000) });
  const response = await request.catch(() => null);
  const answers = response?.ok ? await response.json().catch(() => null) : null;
  for (const row of sending.splice(0)) {
    if (answers) settle(row, answers[row.id], body.get(row.input.name));
    else if (response?.status < 500) say(row, "bad", "Not saved. Reload this tab and sign in; the mark is kept.");
    else say(row, "bad", "Not saved: the server does not answer. Press Save marks to try again.");
    keepDraft(row);
  }
  send();
}

function settle(row, { text, version, problem, conflict }, sent) {
  if (conflict) {
    [row.was.value, row.theirs] = [text, version];
    return say(row, "bad", `${problem} (Enter in this row saves yours, Esc keeps theirs.)`);
  }
  if (problem) return say(row, "bad", problem);
  [row.was.value, row.seen.value] = [text, version];
  if (typed(row) !== sent) return say(row, "", "");
  if (row.input.value !== text) row.input.value = text;
  say(row, "good", "✓ Saved");
}

form.addEventListener("keydown", (event) => {
  const place = placeOf.get(event.target);
  const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1, Escape: 0 }[event.key];
  if (place === undefined || step === undefined || event.isComposing) return;
  event.preventDefault();
  const row = rows[place];
  if (event.key === "Escape") row.input.value = row.was.value;
  if (event.key === "Escape" || event.key === "Enter") acceptTheirs(row);
  if (!isUnsaved(row) && row.line.className === "bad") say(row, "", "");
  keepDraft(row);
  save(row);
  send();
  const next = (rows[place + step] ?? row).input;
  next.focus();
  next.select();
});

// As in a spreadsheet, typing replaces a mark: 2 typed after a saved 1 must not make 12.
form.addEventListener("focusin", ({ target }) => {
  const row = rows[placeOf.get(target)];
  if (row && !isUnsaved(row)) target.select();
});

form.addEventListener("input", ({ target }) => placeOf.has(target) && keepDraft(rows[placeOf.get(target)]));

form.addEventListener("focusout", ({ target }) => {
  const row = rows[placeOf.get(target)];
  if (!row || !document.hasFocus()) return; // another window came up, perhaps in mid-number
  save(row);
  send();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  rows.forEach(save);
  send();
});

addEventListener("beforeunload", (event) => rows.some(isUnsaved) && event.preventDefault());

for (const row of rows) {
  const [text, seen] = JSON.parse(sessionStorage.getItem(draftKey(row))) ?? [row.was.value];
  if (text !== row.was.value) {
    [row.input.value, row.seen.value] = [text, seen];
    say(row, "bad", `Typed earlier, and not saved${row.was.value && ` over ${row.was.value}`}. Enter saves it.`);
  }
  keepDraft(row);
}
count();
