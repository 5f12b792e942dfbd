// The reader's place. The address has what is worth passing on, as in #finding-1a2b?severity=error&family=Beta.
// The history's entry also has all that is open and how far it is scrolled, for Back and for a reload.

// In a notebook's iframe, the browser would resolve an address against the notebook's own.
const HAS_ADDRESS = location.protocol !== "about:";
const holders = all("details");
const families = all("[data-family]");
const scrollers = [document.scrollingElement, ...all(".framed")];
let anchor = "";
let settled = false;

function expand(family, open) {
  family.classList.toggle("expanded", open);
  family.querySelector("button").setAttribute("aria-expanded", open);
}

function address() {
  const query = new URLSearchParams([
    ...controls.filter(({ value }) => value).map(({ name, value }) => [name, value]),
    ...families.filter((family) => family.matches(".expanded")).map(({ dataset }) => ["family", dataset.family]),
  ]).toString();
  return `#${anchor}${query && `?${query}`}`;
}

function remember() {
  if (!HAS_ADDRESS || !settled) return;
  const open = holders.flatMap((holder, index) => (holder.open ? [index] : []));
  const scrolled = scrollers.map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
  history.replaceState({ open, scrolled, showAll }, "", address());
}

async function reveal(id) {
  const target = byId(id);
  if (!target) return;
  if (target.closest("[hidden]")) {
    showAll = true;
    filter();
  }
  if (target.closest("[hidden]")) clearFilters();
  const above = [];
  for (let node = target.closest("details"); node; node = node.parentElement.closest("details")) above.push(node);
  for (const holder of above) holder.open = true;
  // Plots above the target would push it out of view if they came later.
  await drawWithin(document);
  const focus = target.matches("details") ? target.firstElementChild : Object.assign(target, { tabIndex: -1 });
  focus.focus({ preventScroll: true });
  target.scrollIntoView();
}

async function restore() {
  settled = false;
  const saved = HAS_ADDRESS && history.state;
  const [id, query] = location.hash.slice(1).split("?");
  const asked = new URLSearchParams(query);
  anchor = id;
  showAll = Boolean(saved && saved.showAll);
  for (const control of controls) control.value = asked.get(control.name) ?? "";
  for (const family of families) expand(family, asked.getAll("family").includes(family.dataset.family));
  filter();
  if (saved) holders.forEach((holder, index) => (holder.open = saved.open.includes(index)));
  await drawWithin(document);
  if (saved) saved.scrolled.forEach((spot, index) => scrollers[index]?.scrollTo(...spot));
  else await reveal(id);
  settled = true;
}

async function follow(id) {
  remember();
  settled = false;
  const moved = id !== anchor;
  anchor = id;
  if (HAS_ADDRESS && moved) history.pushState(null, "", address());
  await reveal(id);
  settled = true;
  remember();
}

// The address follows the card that the reader opens, and lets go of it when that is closed.
function toggled(summary) {
  const card = summary.parentElement;
  if (card.id && card.open) anchor = card.id;
  else if (card.id === anchor) anchor = card.parentElement.closest("details[id]")?.id ?? "";
  remember();
}

function keepPlace() {
  if (HAS_ADDRESS) history.scrollRestoration = "manual";
  let pause;
  addEventListener("popstate", () => {
    clearTimeout(pause);
    restore();
  });
  // Browsers refuse a page that changes its history many times a second.
  const soon = () => {
    clearTimeout(pause);
    pause = setTimeout(remember, 150);
  };
  addEventListener("scroll", soon, true);
  restore();
}
