const all = (selector) => [...document.querySelectorAll(selector)];
const lines = all("#source button");
const tabs = all("[role=tab]");
const panels = all("[role=tabpanel]");
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

// Lines count from 1, and 0 is none. The address keeps the choice, so a link can point at it.
const saved = new URLSearchParams(location.hash.slice(1));
const firstStep = document.getElementById("error") ? tabs.length - 1 : 1;
let step, line;

function show(newStep, newLine) {
  step = clamp(newStep, 0, tabs.length - 1);
  line = clamp(newLine, 0, lines.length);
  tabs.forEach((tab, index) => {
    tab.setAttribute("aria-selected", index === step);
    tab.tabIndex = index === step ? 0 : -1;
    panels[index].hidden = index !== step;
  });
  lines.forEach((button, index) => {
    button.setAttribute("aria-pressed", index + 1 === line);
    button.tabIndex = index + 1 === (line || 1) ? 0 : -1;
  });
  all(".lit").forEach((row) => row.classList.remove("lit"));
  const rows = line ? panels[step].querySelectorAll(`[data-from~="${line}"]`) : [];
  rows.forEach((row) => row.classList.add("lit"));
  rows[0]?.scrollIntoView({ block: "nearest", inline: "start" });
  history.replaceState(null, "", `#step=${step}&line=${line}`);
}

tabs.forEach((tab, index) => (tab.onclick = () => show(index, line)));
lines.forEach((button, index) => (button.onclick = () => show(step, line === index + 1 ? 0 : index + 1)));
document.onkeydown = (event) => {
  const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (event.key === "Escape") return show(step, 0);
  // In a focused listing, the arrows scroll.
  if (!move || event.altKey || event.ctrlKey || event.metaKey || panels.includes(event.target)) return;
  event.preventDefault();
  show(step + move[0], line + move[1]);
  (move[0] ? tabs[step] : lines[line - 1])?.focus();
};
show(parseInt(saved.get("step") ?? firstStep) || 0, parseInt(saved.get("line")) || 0);
