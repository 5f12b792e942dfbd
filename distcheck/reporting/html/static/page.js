// The page's behaviour: links that open what they point at, filters, copying, and arrow keys in tables.

document.documentElement.classList.add("scripted");
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

let unpacked;
function payload() {
  if (!unpacked) {
    const bytes = Uint8Array.from(atob(byId("payload").textContent), (character) => character.charCodeAt(0));
    unpacked = new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
  }
  return unpacked;
}

const DRAW = { plot: drawPlot, digits: drawDigits, text: (holder, text) => holder.replaceChildren(text) };

async function drawWithin(root) {
  const items = await payload();
  for (const holder of all("[data-plot], [data-digits], [data-text]", root)) {
    if (holder.closest("details:not([open])")) continue;
    const [[kind, index]] = Object.entries(holder.dataset);
    delete holder.dataset[kind];
    DRAW[kind](holder, items[index]);
  }
}
document.addEventListener("toggle", ({ target }) => target.open && drawWithin(target), true);
if (byId("payload")) drawWithin(document);

// Filters

const controls = all("#filters [name]");
const causes = all("#list > .finding");
const FIRST_SHOWN = 20;
let showAll = false;

function matches(finding) {
  return controls.every(({ name, value }) => {
    if (name !== "text") return !value || finding.dataset[name] === value;
    const call = finding.querySelector(".case code")?.textContent ?? "";
    const text = `${finding.dataset.words} ${finding.firstElementChild.textContent} ${call}`.toLowerCase();
    return value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  });
}

function filter() {
  let [matching, shown] = [0, 0];
  for (const cause of causes) {
    const consequences = all(".finding", cause);
    const matched = matches(cause);
    for (const consequence of consequences) consequence.hidden = !matched && !matches(consequence);
    const wanted = matched || consequences.some(({ hidden }) => !hidden);
    // A long list of warnings is cut short. Errors and fixes never are.
    const minor = cause.firstElementChild.querySelector(".mark.warn");
    cause.hidden = !wanted || (!showAll && minor && shown >= FIRST_SHOWN);
    matching += wanted;
    shown += !cause.hidden;
  }
  const filtered = controls.some(({ value }) => value);
  byId("shown").textContent = filtered ? `${matching} of ${causes.length} match.` : "";
  byId("clear").hidden = !filtered;
  byId("more").hidden = shown === matching;
  byId("more").textContent = `Show ${matching - shown} more`;
}

function clearFilters() {
  for (const control of controls) control.value = "";
  filter();
}

if (causes.length) {
  byId("filters").addEventListener("input", filter);
  byId("clear").addEventListener("click", () => {
    clearFilters();
    controls[0].focus();
  });
  byId("more").addEventListener("click", () => {
    const hidden = causes.filter((cause) => cause.hidden);
    showAll = true;
    filter();
    hidden.find((cause) => !cause.hidden).firstElementChild.focus();
  });
  filter();
}

// Links

async function reveal(id) {
  const target = byId(id);
  if (!target) return;
  if (target.closest("[hidden]")) {
    showAll = true;
    clearFilters();
  }
  const holders = [];
  for (let node = target.closest("details"); node; node = node.parentElement.closest("details")) holders.push(node);
  for (const holder of holders) holder.open = true;
  // Plots above the target would push it out of view if they came later.
  if (holders.length) await drawWithin(holders.at(-1));
  const focus = target.matches("details") ? target.firstElementChild : Object.assign(target, { tabIndex: -1 });
  focus.focus({ preventScroll: true });
  target.scrollIntoView();
}

addEventListener("hashchange", () => reveal(location.hash.slice(1)));
reveal(location.hash.slice(1));

function follow(link, event) {
  // In a notebook's iframe, the browser would resolve the fragment against the notebook's own address.
  event.preventDefault();
  if (location.hash === link.hash || location.protocol === "about:") reveal(link.hash.slice(1));
  else location.hash = link.hash;
}

// Copying

async function copy(button) {
  const text = button.dataset.copy ? (await payload())[button.dataset.copy] : button.previousElementSibling.textContent;
  button.parentElement.querySelector("textarea")?.remove();
  const area = html("textarea", { readonly: "", rows: 8, "aria-label": "Text to copy" }, text);
  button.after(area);
  area.select();
  // Unlike navigator.clipboard, this works in a sandboxed iframe. If it is refused, the text stays selected.
  const copied = document.execCommand("copy");
  if (copied) {
    area.remove();
    button.focus();
  }
  button.dataset.label ??= button.textContent;
  button.textContent = byId("announcer").textContent = copied ? "Copied" : "Copy the selected text";
  setTimeout(() => {
    button.textContent = button.dataset.label;
    byId("announcer").textContent = "";
  }, 2500);
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  if (control?.matches("a[href^='#']") && !(event.ctrlKey || event.metaKey || event.shiftKey)) follow(control, event);
  else if (control?.matches("[data-copy]")) copy(control);
  else if (control?.matches("[aria-expanded]")) {
    control.setAttribute("aria-expanded", control.closest("tbody").classList.toggle("expanded"));
  }
});

// A table is one tab stop, and the arrow keys move within it.

function neighbour(control, key) {
  const cell = control.closest("td, th");
  const inColumn = ({ cells }) => all("a, button", cells[cell.cellIndex]);
  const sideways = key === "ArrowLeft" || key === "ArrowRight";
  const line = sideways ? all("a, button", cell.parentElement) : [...cell.closest("table").rows].flatMap(inColumn);
  const shown = line.filter((other) => other.offsetParent);
  return shown[shown.indexOf(control) + (key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1)];
}

for (const table of all("[data-arrows]")) {
  const stops = all("a, button", table);
  const stopAt = (chosen) => stops.forEach((stop) => (stop.tabIndex = stop === chosen ? 0 : -1));
  stopAt(stops[0]);
  table.addEventListener("focusin", ({ target }) => stopAt(target));
  table.addEventListener("keydown", (event) => {
    if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
    event.preventDefault();
    neighbour(event.target, event.key)?.focus();
  });
}
