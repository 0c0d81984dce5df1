// Lets the keyboard, the mouse and the address choose what is shown.
const addressOf = (ofStep, ofLine) => `#step=${ofStep}&line=${ofLine}`;

// The address keeps the choice, so a link can point at it. Back undoes a click, but not each press of a key.
function choose(newStep, newLine, record = "pushState", newPlace = undefined) {
  show(newStep, newLine, newPlace);
  const address = addressOf(step, line) + (place === mainPlace() ? "" : `&place=${place + 1}`);
  if (address !== location.hash) history[record](null, "", address);
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const number = (name, otherwise) => parseInt(address.get(name) ?? otherwise) || 0;
  const failed = tabs.findLastIndex((tab) => tab.classList.contains("failure"));
  const firstStep = failed < 0 ? 1 : failed;
  const firstLine = one("#messages .error button")?.dataset.go;
  const newPlace = number("place") > 0 ? number("place") - 1 : undefined;
  choose(number("step", firstStep), number("line", firstLine), "replaceState", newPlace);
}

// The address does not say how far the panes are scrolled, so a reload gets that from the browser's tab.
const scrollingPanes = () => [one("#source"), panels[step]];

function rememberView() {
  const boxes = all("header input").map((box) => box.checked);
  const offsets = scrollingPanes().map((pane) => [pane.scrollLeft, pane.scrollTop]);
  sessionStorage.setItem(location.pathname, JSON.stringify({ address: location.hash, boxes, offsets }));
}

function restoreView() {
  const view = JSON.parse(sessionStorage.getItem(location.pathname));
  if (view?.address !== location.hash || performance.getEntriesByType("navigation")[0].type === "navigate") return;
  all("header input").forEach((box, index) => (box.checked = view.boxes[index]));
  scrollingPanes().forEach((pane, index) => pane.scrollTo(...view.offsets[index]));
}

function move(steps, lineCount) {
  choose(step + steps, line + lineCount, "replaceState");
  (steps ? tabs[step] : lines[line - 1])?.focus({ preventScroll: true });
}

function scrollSideways(toEnd) {
  for (const pane of scrollingPanes()) pane.scrollLeft = toEnd ? pane.scrollWidth : 0;
}

const toggleLine = (number) => choose(step, number === line ? 0 : number);
const KEYS = {
  Escape: () => choose(step, 0, "replaceState"),
  n: () => choose(step, line, "replaceState", place + 1),
  p: () => choose(step, line, "replaceState", place - 1),
  w: () => one("#wrap").click(),
};
// A listing or message that Tab has led into keeps these, and scrolls. One that was clicked does not.
const MOVING_KEYS = {
  ArrowLeft: () => move(-1, 0),
  ArrowRight: () => move(1, 0),
  ArrowUp: () => move(0, -1),
  ArrowDown: () => move(0, 1),
  Home: () => scrollSideways(false),
  End: () => scrollSideways(true),
};
let hasTabbed = false;

document.addEventListener("pointerdown", () => (hasTabbed = false));
document.onkeydown = (event) => {
  hasTabbed ||= event.key === "Tab";
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const scrolls = hasTabbed && event.target.matches("[role=tabpanel], #messages, footer");
  let action = KEYS[event.key] ?? (scrolls ? null : MOVING_KEYS[event.key]);
  if (event.target.dataset.line && ["Enter", " "].includes(event.key)) action = () => toggleLine(+event.target.dataset.line);
  if (!action) return;
  event.preventDefault();
  action();
};
tabs.forEach((tab, index) => (tab.onclick = () => choose(index, line)));
// A drag that selects text ends in a click too.
lines.forEach((row, index) => (row.onclick = () => getSelection().isCollapsed && toggleLine(index + 1)));
for (const button of all("#messages button")) button.onclick = () => choose(tabOf(button.dataset.step), +button.dataset.go);
one("#previous").onclick = KEYS.p;
one("#next").onclick = KEYS.n;
one("#wrap").onchange = one("#removed").onchange = () => show(step, line, place);
matchMedia("(orientation: portrait)").onchange = () => show(step, line, place);
window.onhashchange = followAddress;
window.onpagehide = rememberView;

// The style sheet hides the keys on a phone.
one("#wrap").checked = !one("#keys").offsetParent;
if (!tabs.some((tab) => tab.textContent === "AST")) lines.forEach(colour);
followAddress();
restoreView();
