// Choosing a kernel, and pointing at lines.

const modules = JSON.parse(byId("data").textContent);
const choices = modules.flatMap((module) => module.kernels.map((kernel) => ({ module, kernel })));
let panes = [];
let remarks = [];
let chosen = null;

function functionsOf(symbol, listing) {
  listing.bySymbol ??= new Map(listing.functions.map((each) => [each.symbol, each]));
  const reached = new Set([symbol]);
  for (const each of reached) listing.bySymbol.get(each)?.callees.forEach((callee) => reached.add(callee));
  return [...reached].flatMap((each) => listing.bySymbol.get(each) ?? []);
}

// The lines that give the kernel its code, by file.
function usedLines(kernel, functions, listing) {
  const used = new Map();
  const add = (file, line) => used.set(file, (used.get(file) ?? new Set()).add(line));
  for (const { file, line } of [kernel.position, ...kernel.launches.map((each) => each.position)])
    if (line && file in listing.sources) add(file, line);
  for (const each of functions)
    for (const [, origin] of each.ir) listing.origins[origin].forEach((place) => add(...place));
  return used;
}

function remarksOf(kernel, used, listing) {
  const advice = kernel.lines.flatMap(({ file, line, advice }) => advice.map((each) =>
    ({ key: keyOf(file, line), line, tag: (each.on_invented_input ? "≈ " : "") + each.cause, text: each.message })));
  const isAbout = (message) => !message.line ||
    [message, ...message.notes].some(({ file, line }) => used.get(file)?.has(line));
  const messages = listing.messages.filter(isAbout).map(({ file, line, severity, rule, message }) => {
    if (line && file in listing.sources) used.set(file, (used.get(file) ?? new Set()).add(line));
    const isMild = severity === "remark" || severity === "note";
    return { key: keyOf(file, line), line, isMild, tag: isMild || !rule ? severity : rule, text: message };
  });
  const distinct = new Map([...messages, ...advice].map((each) => [each.key + each.text, each]));
  return [...distinct.values()].sort((a, b) => a.line - b.line);
}

// A row of code lights the lines that it was inlined through, and other code of its innermost line.
function pointAt(row) {
  const keys = row?.keys ?? [];
  for (const pane of panes) pane.light(pane.isSource ? keys : keys.slice(0, 1));
  const intrinsic = row?.element.querySelector(".intrinsic");
  const places = keys.map((key) => key.replace(/^(\d+):(.*)$/s, "$2:$1")).join(", inlined at ");
  byId("status").textContent = intrinsic ? `${intrinsic.textContent}: ${intrinsic.title}` : places;
}

function choose(row) {
  if (!row) return;
  chosen?.element.classList.remove("chosen");
  chosen = row;
  row.element.classList.add("chosen");
  pointAt(row);
  for (const pane of panes) pane.reveal(pane === row.pane ? [row] : pane.lit);
}

function chooseRemark(remark) {
  choose(panes[0].byKey.get(remark?.key)?.[0]);
  panes[0].lines.focus({ preventScroll: true });
}

function moveIn(pane, event) {
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity };
  if (!(event.key in steps)) return;
  event.preventDefault();
  const index = chosen?.pane === pane ? chosen.index + steps[event.key] : pane.lit[0]?.index ?? 0;
  choose(pane.rows[Math.max(0, Math.min(index, pane.rows.length - 1))]);
}

function showKernel(index) {
  const { module, kernel } = choices[index];
  const { listing } = module;
  const functions = functionsOf(kernel.symbol, listing);
  const used = usedLines(kernel, functions, listing);
  remarks = remarksOf(kernel, used, listing);
  chosen = null;
  panes = [makeSourcePane(kernel, used, remarks, listing)];
  for (const [title, kind] of [["LLVM IR", "ir"], ["PTX", "ptx"], ["SASS", "sass"]])
    if (functions.some((each) => each[kind].length)) panes.push(makeCodePane(title, kind, functions, listing));
  for (const pane of panes) {
    const rowAt = (event) => event.target.closest(".row")?.row;
    pane.lines.addEventListener("mouseover", (event) => pointAt(rowAt(event) ?? chosen));
    pane.lines.addEventListener("mouseleave", () => pointAt(chosen));
    pane.lines.addEventListener("click", (event) => choose(rowAt(event)));
    pane.lines.addEventListener("keydown", (event) => moveIn(pane, event));
  }
  show("panes", panes.map((pane) => pane.element));
  show("status", "Point at a line to light its code in the other panes. Click to scroll them there.");
  showLaunch(kernel);
  showResources(kernel, module);
  showOccupancy(kernel);
  showProblems(remarks, kernel.run, chooseRemark);
  byId("kernels").selectedIndex = index;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === byId("kernels")) return;
  const step = { "]": 1, "[": choices.length - 1 }[event.key];
  if (step) showKernel((byId("kernels").selectedIndex + step) % choices.length);
  if (event.key.toLowerCase() === "n") {
    const rows = remarks.flatMap((each) => panes[0].byKey.get(each.key) ?? []).sort((a, b) => a.index - b.index);
    const next = rows.find((row) => chosen?.pane !== panes[0] || row.index > chosen.index) ?? rows[0];
    chooseRemark({ key: next?.keys[0] });
  }
}

const architectures = modules.map((module) => module.architecture).join(", ");
byId("title").textContent = document.title = `${modules[0].source} for ${architectures}`;
show("kernels", choices.map(({ module, kernel }) =>
  html("option", {}, kernel.name + (modules.length > 1 ? ` for ${module.architecture}` : ""))));
byId("kernels").addEventListener("change", (event) => showKernel(event.target.selectedIndex));
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
if (choices.length) {
  addEventListener("keydown", onKey);
  showKernel(0);
} else {
  byId("summary").replaceChildren("This file has no kernels.");
}
