const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const lines = all("#source [data-line]");
const tabs = all("[role=tab]");
const panels = all("[role=tabpanel]");
const titleOf = (index) => tabs[index].textContent;
const isRemoved = (row) => row.dataset.mark === "-";
const rowsFrom = (number, index) => all(`[data-from~="${number}"]`, panels[index]);
const coloured = new Set();

// Lines count from 1, and 0 is none. A place is a series of rows that come from the chosen line.
let step = 0;
let line = 0;
let places = [];
let place = 0;

function show(newStep, newLine) {
  step = clamp(newStep, 0, tabs.length - 1);
  line = clamp(newLine, 0, lines.length);
  tabs.forEach((tab, index) => {
    tab.setAttribute("aria-selected", index === step);
    tab.tabIndex = index === step ? 0 : -1;
    panels[index].hidden = index !== step;
  });
  lines.forEach((row, index) => {
    row.setAttribute("aria-pressed", index + 1 === line);
    row.tabIndex = index + 1 === (line || 1) ? 0 : -1;
  });
  if (!coloured.has(step) && !["AST", "Output"].includes(titleOf(step))) all("div", panels[step]).forEach(colour);
  coloured.add(step);
  all(".lit").forEach((row) => row.classList.remove("lit"));
  const rows = rowsFrom(line, step);
  rows.forEach((row) => row.classList.add("lit"));
  places = placesOf(rows);
  one("#summary").textContent = summary();
  reveal(tabs[step]);
  one("nav").scrollLeft = tabs[step].offsetLeft - (one("nav").clientWidth - tabs[step].offsetWidth) / 2;
  if (line) reveal(lines[line - 1]);
  goToPlace(0);
}

// What the line is now matters more than what it was, so removed rows count only if it has no others.
function placesOf(rows) {
  const left = rows.filter((row) => !isRemoved(row));
  const series = [];
  for (const row of left.length ? left : rows) {
    let above = row.previousElementSibling;
    while (above && left.length && isRemoved(above)) above = above.previousElementSibling;
    if (series.at(-1)?.at(-1) === above) series.at(-1).push(row);
    else series.push([row]);
  }
  return series;
}

function goToPlace(index) {
  place = places.length && (index + places.length) % places.length;
  all(".current").forEach((row) => row.classList.remove("current"));
  places[place]?.forEach((row) => row.classList.add("current"));
  one("#found").textContent = line ? whatBecameOfLine() : "Choose a source line to see what became of it.";
  one("#places").hidden = places.length < 2;
  const target = line ? places[place]?.[0] : panels[step].querySelector('[data-mark]:not([data-mark=" "])');
  if (target?.offsetParent) reveal(target, places[place]?.at(-1));
}

// Unlike scrollIntoView, this leaves the pane's sideways position and the page around it alone.
function reveal(first, last = first) {
  const pane = first.parentElement;
  const bottom = last.offsetTop + last.offsetHeight;
  if (first.offsetTop < pane.scrollTop || bottom > pane.scrollTop + pane.clientHeight)
    pane.scrollTop = first.offsetTop - pane.clientHeight / 5;
}

function summary() {
  const { kind, scope, inside } = panels[step].dataset;
  const [added, removed, changed] = ["+", "-", "~"].map((mark) => all(`[data-mark="${mark}"]`, panels[step]).length);
  let outcome = added || removed || changed ? `+${added} −${removed}` : "changed only locations";
  if (changed) outcome += `, ~${changed} with other operands`;
  if (kind === "idle") outcome = "changed nothing";
  if (kind === "stage") outcome = counted(panels[step].children.length, "line");
  if (tabs[step].classList.contains("failure")) outcome = kind === "stage" ? "failed" : "failed on the IR below";
  return `${titleOf(step)}${inside && `, inside ${inside}`}: ${outcome}${scope && `, in ${scope}`}`;
}

function whatBecameOfLine() {
  const rows = places.flat();
  const where = places.length > 1 ? `, place ${place + 1} of ${places.length}` : "";
  if (rows.length && !isRemoved(rows[0])) return `${counted(rows.length, "line")} from line ${line}${where}.`;
  if (rows.length) return `Line ${line} is folded away here: the pass removed its last ${counted(rows.length, "line")}${where}.`;
  if (!panels[step].querySelector('[data-from]:not([data-from=""])')) return "Nothing in this step has a source line.";
  const hasIR = (index) => titleOf(index) !== "AST" && rowsFrom(line, index).some((row) => !isRemoved(row));
  const last = panels.findLastIndex((_, index) => index < step && hasIR(index));
  if (last < 0) return `Nothing here comes from line ${line}.`;
  return `Line ${line} was folded away, or its IR now counts as another line's. It is last seen in ${titleOf(last)}.`;
}

// The address keeps the choice, so a link can point at it. Back undoes a click, but not each press of a key.
function choose(newStep, newLine, record = "pushState") {
  show(newStep, newLine);
  const address = `#step=${step}&line=${line}`;
  if (address !== location.hash) history[record](null, "", address);
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const failed = tabs.findLastIndex((tab) => tab.classList.contains("failure"));
  const firstStep = failed < 0 ? 1 : failed;
  const firstLine = one("#messages .error button")?.dataset.go;
  choose(parseInt(address.get("step") ?? firstStep) || 0, parseInt(address.get("line") ?? firstLine) || 0, "replaceState");
}

function move(steps, lineCount) {
  choose(step + steps, line + lineCount, "replaceState");
  (steps ? tabs[step] : lines[line - 1])?.focus({ preventScroll: true });
}

function scrollSideways(toEnd) {
  for (const pane of [one("#source"), panels[step]]) pane.scrollLeft = toEnd ? pane.scrollWidth : 0;
}

const toggleLine = (number) => choose(step, number === line ? 0 : number);
const KEYS = {
  Escape: () => choose(step, 0, "replaceState"),
  n: () => goToPlace(place + 1),
  p: () => goToPlace(place - 1),
  w: () => one("#wrap").click(),
};
// A listing or message that has the focus keeps these, and scrolls.
const MOVING_KEYS = {
  ArrowLeft: () => move(-1, 0),
  ArrowRight: () => move(1, 0),
  ArrowUp: () => move(0, -1),
  ArrowDown: () => move(0, 1),
  Home: () => scrollSideways(false),
  End: () => scrollSideways(true),
};

document.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const scrolls = event.target.matches("[role=tabpanel], #messages, footer");
  let action = KEYS[event.key] ?? (scrolls ? null : MOVING_KEYS[event.key]);
  if (event.target.dataset.line && ["Enter", " "].includes(event.key)) action = () => toggleLine(+event.target.dataset.line);
  if (!action) return;
  event.preventDefault();
  action();
};
tabs.forEach((tab, index) => (tab.onclick = () => choose(index, line)));
// A drag that selects text ends in a click too.
lines.forEach((row, index) => (row.onclick = () => getSelection().isCollapsed && toggleLine(index + 1)));
for (const button of all("#messages button"))
  button.onclick = () => choose(panels.findIndex((panel) => panel.id === button.dataset.step), +button.dataset.go);
one("#previous").onclick = KEYS.p;
one("#next").onclick = KEYS.n;
one("#wrap").onchange = one("#removed").onchange = () => show(step, line);
window.onhashchange = followAddress;

one("#wrap").checked = matchMedia("(max-width: 800px)").matches;
if (!tabs.some((tab) => tab.textContent === "AST")) lines.forEach(colour);
followAddress();
