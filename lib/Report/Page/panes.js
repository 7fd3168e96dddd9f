// The panes of code. Each row knows the source lines that it came from, innermost first.

const keyOf = (file, line) => `${line}:${file}`;
const ROWS_PER_CHUNK = 200;
const ROW_HEIGHT = 18;

const SOURCE_TOKENS = /(?<comment>\/\/.*|\/\*.*?\*\/)|"(?:\\.|[^"\\])*"|(?<keyword>^\s*#\s*\w+|\b(?:__\w+__|auto|bool|break|char|const|constexpr|continue|do|double|else|extern|float|for|if|inline|int|long|return|short|static|struct|switch|template|typename|unsigned|void|while)\b)|(?<number>\b\d[\w.]*)/g;
const CODE_TOKENS = /(?<intrinsic>@llvm\.nvvm\.[\w.]+)|(?<symbol>\b_Z\w+?(?=_param_\d|\b))|(?<keyword>(?<=^ +(?:%\S+ = |@\S+ )?(?:tail )?)[A-Za-z][\w.:]*)|(?<number>(?<![\w%.$])-?\d[\w.+]*)/g;

// A function's parameters would make its every mention too long.
const withoutParameters = (name) => name.replace(/\((?!anonymous)(?:[^()]|\([^()]*\))*\)/g, "").replace(/^void /, "");

function colour(text, tokens, demangled) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(tokens)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    if (!kind) continue;
    const whole = kind === "symbol" && demangled[match[0]];
    const token = span(kind, whole ? withoutParameters(whole) : match[0]);
    if (kind === "intrinsic" || whole) token.title = whole || explainIntrinsic(match[0]);
    parts.push(text.slice(end, match.index), token);
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end) || " "];
}

class Pane {
  constructor(title, kind) {
    this.rows = [];
    this.byKey = new Map();
    this.lit = [];
    this.lines = html("div", { class: "lines", tabindex: 0, role: "group", "aria-label": title });
    this.element = html("section", { class: `pane ${kind}` }, html("h2", {}, title), this.lines);
  }

  add(element, keys) {
    const row = (element.row = { element, keys, pane: this, index: this.rows.length });
    this.rows.push(row);
    for (const key of new Set(keys)) {
      if (!this.byKey.has(key)) this.byKey.set(key, []);
      this.byKey.get(key).push(row);
    }
    return element;
  }

  light(keys) {
    for (const row of this.lit) row.element.classList.remove("lit");
    this.lit = keys.flatMap((key) => this.byKey.get(key) ?? []);
    for (const row of this.lit) row.element.classList.add("lit");
  }

  // Code has rows of one height, so one can be found before the browser has laid it out.
  topOf(row) {
    return this.isSource ? row.element.offsetTop : row.index * ROW_HEIGHT;
  }

  reveal(rows) {
    const { scrollTop, clientHeight } = this.lines;
    const isSeen = (row) => this.topOf(row) >= scrollTop + ROW_HEIGHT * this.isSource &&
      this.topOf(row) + 2 * ROW_HEIGHT <= scrollTop + clientHeight;
    if (rows.length && !rows.some(isSeen)) this.lines.scrollTop = this.topOf(rows[0]) - clientHeight / 4;
  }

  isSource = false;
}

function makeCodePane(title, kind, functions, listing) {
  const pane = new Pane(title, kind);
  const lines = functions.flatMap((each) => (each[kind].length ? [...each[kind], ["", 0]] : []));
  for (let first = 0; first < lines.length; first += ROWS_PER_CHUNK) {
    const rows = lines.slice(first, first + ROWS_PER_CHUNK).map(([text, origin]) => {
      const keys = (listing.origins[origin] ?? []).map((place) => keyOf(...place));
      return pane.add(html("div", { class: "row" }, colour(text, CODE_TOKENS, listing.demangled)), keys);
    });
    const style = `contain-intrinsic-height: ${rows.length * ROW_HEIGHT}px`;
    pane.lines.append(html("div", { class: "chunk", style }, rows));
  }
  return pane;
}

const sumOf = (parts, name) => parts.reduce((sum, part) => sum + (part?.[name] ?? 0), 0);

// An instruction, a sector and a further pass over the banks each count as one.
const weightOf = (cost) => (cost.instructions ?? 0) + sumOf([cost.global_loads, cost.global_stores], "sectors") +
  sumOf([cost.shared_loads, cost.shared_stores], "conflicts");

const COLUMNS = [
  { head: "runs", about: "How often a warp ran the line", of: (cost) => compact(cost.executions) },
  { head: "lanes", about: "Active lanes of 32, on average", cause: "divergence",
    of: (cost) => compact(cost.active_lanes) },
  { head: "sectors", about: "Global sectors for each request, and the ideal", cause: "uncoalesced",
    of: (cost) => {
      const sum = (name) => sumOf([cost.global_loads, cost.global_stores], name);
      return sum("requests") ? `${compact(sum("sectors") / sum("requests"))}/${Math.round(sum("ideal_sectors") / sum("requests"))}` : "";
    } },
  { head: "conflicts", about: "Bank conflicts in shared memory", cause: "bank-conflict",
    of: (cost) => cost.shared_loads || cost.shared_stores
      ? compact(sumOf([cost.shared_loads, cost.shared_stores], "conflicts")) : "" },
];

function makeCounts(cost, heaviest) {
  return COLUMNS.map(({ of, cause }) => {
    const isBad = cost?.advice.some((each) => each.cause === cause);
    const cell = span(isBad ? "count bad" : "count", cost?.instructions ? of(cost) : "");
    if (cost) cell.style.setProperty("--heat", `${Math.round((45 * weightOf(cost)) / heaviest)}%`);
    return cell;
  });
}

// A file's lines in use, with the lines around them. Longer gaps are left out.
function linesToShow(used, count) {
  const [context, longestGap] = [2, 12];
  const sorted = [...used].sort((a, b) => a - b);
  const shown = new Set();
  sorted.forEach((line, index) => {
    const next = sorted[index + 1];
    const last = next - line <= longestGap ? next : Math.min(line + context, count);
    for (let each = Math.max(1, line - context); each <= Math.min(last, count); ++each) shown.add(each);
  });
  return shown;
}

function makeSourcePane(kernel, used, remarks, listing) {
  const pane = new Pane("Source", "source");
  pane.isSource = true;
  const hasCounts = Boolean(kernel.run?.grid);
  const costs = new Map(kernel.lines.map((cost) => [keyOf(cost.file, cost.line), cost]));
  const heaviest = Math.max(1, ...kernel.lines.map(weightOf));
  const mark = kernel.run?.invented ? "≈" : "";
  const heads = COLUMNS.map(({ head, about }) => html("span", { class: "count", title: about }, mark + head));
  if (hasCounts)
    pane.lines.append(html("div", { class: "row heads" }, html("span", { class: "gutter" }, span("", ""), heads)));

  for (const [file, lines] of used) {
    const texts = listing.sources[file]?.replace(/\n$/, "").split("\n") ?? [];
    let previous = -1;
    for (const line of linesToShow(lines, texts.length)) {
      if (line !== previous + 1) pane.lines.append(html("div", { class: "file" }, `${file}:${line}`));
      previous = line;
      const key = keyOf(file, line);
      const gutter = html("span", { class: "gutter" }, span("", `${line}`),
        hasCounts && makeCounts(costs.get(key), heaviest));
      const text = html("span", {}, colour(texts[line - 1], SOURCE_TOKENS));
      pane.lines.append(pane.add(html("div", { class: lines.has(line) ? "row" : "row idle" }, gutter, text), [key]));
      for (const remark of remarks.filter((each) => each.key === key))
        pane.lines.append(html("div", { class: remark.isMild ? "remark mild" : "remark" },
          span("tag", remark.tag), remark.text));
    }
  }
  if (!pane.rows.length) pane.lines.append(html("div", { class: "file" }, "This code has no source lines."));
  return pane;
}
