// Says in words what the step did, and what became of the chosen line.
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function showStatus(rowsLeft) {
  one("#summary").textContent = summary();
  one("#found").replaceChildren(...whatBecameOfLine(rowsLeft));
  one("#places").hidden = places.length < 2;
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

// Returns pieces of text and links.
function whatBecameOfLine(rowsLeft) {
  if (panels[step].querySelector("pre")) return []; // The pane holds an error.
  if (!line) return ["Choose a source line to see what became of it."];
  // A pass inside one that failed has no ending on record.
  const endsHere = !rowsLeft && places.length ? { step: panels[step].dataset.step, cause: titleOf(step) } : null;
  const ending = LINE_HISTORY.endings[line] ?? endsHere;
  const cause = ending && linkTo(tabOf(ending.step), ending.cause);
  const where = places.length > 1 ? `, place ${place + 1} of ${places.length}` : "";
  if (rowsLeft) {
    const found = `${counted(rowsLeft, "line")} from line ${line}${where}.`;
    return ending && !ending.heir ? [found, " Later removed by ", cause, "."] : [found];
  }
  // The tab of a pass comes before those of the passes that it ran.
  if (ending && (tabOf(ending.step) <= step || places.length)) {
    if (ending.heir)
      return [`The IR of line ${line} counts as `, linkTo(tabOf(ending.step), `line ${ending.heir}'s`, ending.heir), " in LLVM IR."];
    const last = tabOf(ending.last_step ?? -1);
    const remains = last < 0 ? [] : [" See it in ", linkTo(last, titleOf(last)), "."];
    return [`The IR of line ${line} was removed by `, cause, `${where}.`, ...remains];
  }
  if (!panels[step].querySelector('[data-from]:not([data-from=""])')) return ["Nothing in this step has a source line."];
  return [`Nothing here comes from line ${line}.`];
}

function linkTo(toStep, text, toLine = line) {
  return Object.assign(document.createElement("a"), { href: addressOf(toStep, toLine), textContent: text });
}
