// The page's behaviour: drawing what is opened, copying, and arrow keys in tables.

document.documentElement.classList.add("scripted");

let unpacked;
function payload() {
  if (!unpacked) {
    const bytes = Uint8Array.from(atob(byId("payload").textContent), (character) => character.charCodeAt(0));
    unpacked = new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
  }
  return unpacked;
}

// Markup comes from the page's own templates, which have escaped all text in it.
const DRAW = { markup: (holder, markup) => (holder.innerHTML = markup), plot: drawPlot, digits: drawDigits };

async function drawWithin(root) {
  for (const [kind, draw] of Object.entries(DRAW)) {
    const waiting = () => all(`[data-${kind}]`, root).filter((holder) => !holder.closest("details:not([open])"));
    if (!waiting().length) continue;
    const items = await payload();
    for (const holder of waiting()) {
      const index = holder.dataset[kind];
      delete holder.dataset[kind];
      draw(holder, items[index]);
    }
  }
}
document.addEventListener("toggle", ({ target }) => target.open && drawWithin(target), true);

// Copying

async function textOf({ dataset, previousElementSibling }) {
  if (dataset.link) return `${location.href.split("#")[0]}#${dataset.link}`;
  return dataset.copy ? (await payload())[dataset.copy] : previousElementSibling.textContent;
}

async function copy(button) {
  const text = await textOf(button);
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
  const control = event.target.closest("a, button, summary");
  if (!control) return;
  if (control.matches("a[href^='#']") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    follow(control.getAttribute("href").slice(1));
    return;
  }
  if (control.matches("summary")) setTimeout(toggled, 0, control); // It opens only after this event.
  else if (control.matches("[data-copy], [data-link]")) copy(control);
  else if (control.matches("[aria-expanded]")) expand(control.closest("tbody"), control.getAttribute("aria-expanded") !== "true");
  else if (control.id === "more") showMore();
  else if (control.id === "clear") {
    clearFilters();
    controls[0].focus();
  }
  remember();
});

byId("filters")?.addEventListener("input", () => {
  filter();
  // A link to a card that the filters hide would clear them.
  if (byId(anchor)?.closest("[hidden]")) anchor = "";
  remember();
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

// The head and the first column stay in view, so a control must be scrolled out from under them.
function bringOut(control, table) {
  const corner = table.rows[0].cells[0];
  table.parentElement.style.scrollPaddingTop = `${corner.offsetHeight}px`;
  table.parentElement.style.scrollPaddingLeft = control.closest("th") ? "0" : `${corner.offsetWidth}px`;
  control.scrollIntoView({ block: "nearest", inline: "nearest" });
}

for (const table of all("[data-arrows]")) {
  const stops = all("a, button", table);
  const stopAt = (chosen) => stops.forEach((stop) => (stop.tabIndex = stop === chosen ? 0 : -1));
  stopAt(stops[0]);
  table.addEventListener("focusin", ({ target }) => stopAt(target));
  table.addEventListener("keydown", (event) => {
    if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = neighbour(event.target, event.key);
    next?.focus({ preventScroll: true });
    if (next) bringOut(next, table);
  });
}

keepPlace();
