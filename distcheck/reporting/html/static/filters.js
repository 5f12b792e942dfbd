// The filters of the list of findings.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

const controls = all("#filters [name]");
const entries = all("#list > .finding");
const FIRST_SHOWN = 40;
let showAll = false;

function matches(finding) {
  return controls.every(({ name, value }) => {
    if (name !== "text") return !value || finding.dataset[name] === value;
    const told = all(":scope > :first-child :is(.title, .message, .mechanism)", finding);
    const text = [finding.dataset.words, ...told.map(({ textContent }) => textContent)].join(" ").toLowerCase();
    return value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  });
}

// Whether a finding, or one under it, matches. One that stays only for those under it says so.
function sift(finding) {
  const own = matches(finding);
  const under = all(":scope > .consequences > .finding", finding);
  const kept = under.filter(sift);
  for (const each of under) each.hidden = !own && !kept.includes(each);
  const summary = finding.firstElementChild;
  summary.querySelector(".indirect")?.remove();
  if (!own && kept.length) summary.append(html("small", { class: "indirect" }, `Shown for ${kept.length} under it that match.`));
  return own || kept.length > 0;
}

function filter() {
  if (!entries.length) return;
  let [matching, shown] = [0, 0];
  for (const entry of entries) {
    const wanted = sift(entry);
    // A long list is cut short, but for its errors and fixes.
    const minor = entry.dataset.severity === "warning" && !entry.querySelector("[data-severity='error']");
    entry.hidden = !wanted || (!showAll && minor && shown >= FIRST_SHOWN);
    matching += wanted;
    shown += !entry.hidden;
  }
  const filtered = controls.some(({ value }) => value);
  byId("shown").textContent = filtered ? `${matching} of ${entries.length} entries match.` : "";
  byId("clear").hidden = !filtered;
  byId("more").hidden = shown === matching;
  byId("more").textContent = `Show ${matching - shown} more`;
}

function clearFilters() {
  for (const control of controls) control.value = "";
  filter();
}

function showMore() {
  const hidden = entries.filter((entry) => entry.hidden);
  showAll = true;
  filter();
  hidden.find((entry) => !entry.hidden).firstElementChild.focus();
}
