// Shows one step, with the IR of one source line marked and in view.
const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

const lines = all("#source [data-line]");
const tabs = all("[role=tab]");
const panels = all("[role=tabpanel]");
const titleOf = (index) => tabs[index].textContent;
// LINE_HISTORY and the messages count all steps, and `step` only those that have a tab.
const tabOf = (traced) => panels.findIndex((panel) => +panel.dataset.step === +traced);
const isRemoved = (row) => row.dataset.mark === "-";
const coloured = new Set();

// Lines count from 1, and 0 is none. line_history.py says what a place is.
let step = 0;
let line = 0;
let places = [];
let place = 0;
const mainPlace = () => Math.max(places.findIndex((each) => each.is_main), 0);

// Without `newPlace`, the step opens at the line's main work.
function show(newStep, newLine, newPlace) {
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
  const rows = all("div", panels[step]);
  if (!coloured.has(step) && !["AST", "Output"].includes(titleOf(step))) rows.forEach(colour);
  coloured.add(step);

  all(".lit, .current").forEach((row) => row.classList.remove("lit", "current"));
  const lit = all(`[data-from~="${line}"]`, panels[step]);
  lit.forEach((row) => row.classList.add("lit"));
  // What the line is now matters more than what it was, so removed rows count only if it has no others.
  const left = lit.filter((row) => !isRemoved(row));
  const counting = new Set(left.length ? left : lit);
  places = LINE_HISTORY.places[panels[step].dataset.step][line] ?? [];
  place = places.length && ((newPlace ?? mainPlace()) + places.length) % places.length;
  const { first, last, work } = places[place] ?? {};
  rows.slice(first, last + 1).forEach((row) => row.classList.toggle("current", counting.has(row)));

  // The status may change the height of the pane, so it comes before the scrolling.
  showStatus(left.length);
  reveal(tabs[step]);
  one("nav").scrollLeft = tabs[step].offsetLeft - (one("nav").clientWidth - tabs[step].offsetWidth) / 2;
  if (line) reveal(lines[line - 1]);
  const firstChange = rows.find((row) => row.dataset.mark !== " " && row.offsetParent);
  if (places.length) reveal(rows[work], rows[first], rows[last]);
  else if (firstChange) reveal(firstChange);
}

// Brings all from `first` to `last` into view, or else what is around `main`.
// Unlike scrollIntoView, this leaves the pane's sideways position and the page around it alone.
function reveal(main, first = main, last = main) {
  const pane = main.parentElement;
  const room = pane.clientHeight;
  const top = first.offsetTop;
  const bottom = last.offsetTop + last.offsetHeight;
  if (top >= pane.scrollTop && bottom <= pane.scrollTop + room) return;
  const centred = main.offsetTop - Math.max(room - main.offsetHeight, 0) / 2;
  pane.scrollTop = bottom - top <= room ? top - (room - (bottom - top)) / 2 : clamp(centred, top, bottom - room);
}
