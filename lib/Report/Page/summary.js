// The cards above the panes.

const formatSides = (sides) => sides.map((side) => side ?? "?").join(" × ");

// One cell for each block or thread of the first layer. `shade` tells neighbouring groups apart.
function drawCells(caption, sides, shade) {
  let [width, height] = sides.map((side) => side ?? 1);
  if (height === 1 && width > 32) [width, height] = [32, Math.ceil(width / 32)];
  const count = (sides[0] ?? 1) * (sides[1] ?? 1);
  const [columns, rows] = [Math.min(width, 32), Math.min(height, 32)];
  const step = Math.min(24, 80 / Math.max(columns, rows));
  const cells = [];
  for (let y = 0; y < rows; ++y)
    for (let x = 0; x < columns && y * width + x < count; ++x) {
      const size = step * 0.85;
      const kind = shade(y * width + x) ? "odd" : "";
      cells.push(svg("rect", { x: x * step, y: y * step, width: size, height: size, class: kind }));
    }
  const label = `${caption} ${formatSides(sides)}`;
  const picture = svg("svg", { width: 100, height: rows * step, role: "img", "aria-label": label }, cells);
  return html("figure", {}, html("figcaption", {}, label), picture);
}

function launchOf({ run, launches }) {
  if (run?.grid) return run;
  return launches.length ? { grid: launches[0].grid.sides, block: launches[0].block.sides } : null;
}

function showLaunch(kernel) {
  const launch = launchOf(kernel);
  const { run } = kernel;
  const note = (text, title = text) => html("p", { class: "faint", title }, text);
  show("launch", html("h2", {}, "Launch"),
    launch && drawCells("Grid", launch.grid, (index) => index === 0),
    launch && drawCells("Block", launch.block, (index) => Math.floor(index / 32) % 2 === 0),
    launch ? note("Each shade of the block is a warp.") : note("None was found in this file."),
    run?.invented && note("≈ Counts rest on invented input.", run.invented),
    run?.grid && run.counted_blocks < run.grid.reduce((a, b) => a * b) &&
      note(`${run.counted_blocks} blocks were counted.`),
    run?.problem && note(`${run.grid ? "The counts are partial" : "Not counted"}: ${run.problem}`));
}

function showResources({ resources, largest_block }, module) {
  const rows = resources && {
    Registers: resources.registers,
    Shared: `${resources.shared_bytes} B`,
    Local: `${resources.local_bytes} B`,
    Spills: `${resources.spill_store_bytes + resources.spill_load_bytes} B`,
    Constant: `${resources.constant_bytes} B`,
    "Largest block": largest_block.threads,
  };
  const entry = ([name, value]) => [html("dt", {}, name), html("dd", {}, String(value))];
  show("resources", html("h2", {}, "Resources"),
    rows ? html("dl", {}, Object.entries(rows).flatMap(entry)) : module.not_assembled);
}

function showOccupancy(kernel) {
  const sizes = kernel.occupancy?.sizes ?? [];
  const threads = launchOf(kernel)?.block.reduce((a, b) => a * b);
  const launched = sizes.find((size) => size.threads >= threads && threads);
  const x = (count) => 32 + (count / 1024) * 170;
  const y = (share) => 92 - share * 84;
  const curve = svg("svg", { width: 218, height: 108, role: "img", "aria-label": "Occupancy by block size" },
    [0, 0.5, 1].flatMap((share) => [
      svg("line", { x1: x(0), x2: x(1024), y1: y(share), y2: y(share) }),
      svg("text", { x: 28, y: y(share) + 3, "text-anchor": "end" }, `${100 * share}%`)]),
    [256, 512, 768, 1024].map((count) => svg("text", { x: x(count), y: 105, "text-anchor": "middle" }, `${count}`)),
    svg("polyline", { points: sizes.map((size) => `${x(size.threads)},${y(size.share)}`).join(" ") }),
    launched && svg("circle", { cx: x(launched.threads), cy: y(launched.share), r: 4 }));
  const limit = launched?.share < 1 ? `, limited by ${launched.limited_by.join(" and ")}` : "";
  show("occupancy", html("h2", {}, "Occupancy by block size"), sizes.length ? curve : "Unknown",
    launched && html("p", { class: "faint" }, `${Math.round(100 * launched.share)}% as launched${limit}`));
}

function showProblems(remarks, hasRun, choose) {
  const item = (remark) => {
    const button = html("button", { type: "button", class: remark.isMild ? "mild" : "", title: remark.text },
      span("faint", remark.line ? `Line ${remark.line} ` : ""), span("tag", remark.tag), remark.text);
    button.addEventListener("click", () => choose(remark));
    return button;
  };
  const serious = remarks.filter((remark) => !remark.isMild);
  show("problems", html("h2", {}, "What to look at"),
    !serious.length && html("p", {}, "Nothing stands out."),
    [...serious, ...remarks.filter((remark) => remark.isMild)].map(item),
    !hasRun && html("p", { class: "faint" }, "Add --run to count what each line costs."));
}
