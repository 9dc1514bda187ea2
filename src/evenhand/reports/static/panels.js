// Draws the summary panels of evidence.py.
import { button, caption, el, number } from "./dom.js";
import { drawItem } from "./evidence.js";

const PALETTE_SIZE = 6;
const [SHOWN_GROUPS, SHOWN_MEMBERS] = [5, 4];
const amount = (panel, value) =>
  value.toLocaleString("en", {
    style: panel.percent ? "percent" : "decimal",
    maximumFractionDigits: panel.percent ? Number(value < 0.1) : value < 0.1 ? 4 : 2,
  });
const totalsOf = (panel) =>
  panel.labels.map((_, at) => panel.series.reduce((sum, each) => sum + (each.values[at] ?? 0), 0));
const share = (value, top) => `${(100 * value) / (top || 1)}%`;

/** The next round number, so that an axis ends, and is halved, at values that read easily. */
function roundUp(value) {
  if (!(value > 0)) return 1;
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((step) => step * power >= value * 0.9999);
}

const drawKey = (name, tone) => el("span", el("i", { class: `colour-${tone}` }), name);

function drawLegend({ series, labels }) {
  const keys = series.map(({ name, tone }) => drawKey(name, tone));
  const named = series.every(({ name }) => labels.includes(name));
  return keys.length > 1 && !named && el("p.legend", keys);
}

const path = (look, d) => el("svg:path", { class: look, d });
const area = (points) => path("area", `M0 100L${points.join("L")}L100 100`);
const line = (points) => path("line", `M${points.join("L")}`);
const inTone = (tone, ...paths) => el("svg:g", { class: `colour-${tone}` }, paths);

/** Shapes on a 100 by 100 grid, stretched to fit. `marker` is an upright line, from 0 to 1. */
function drawShapes(shapes, marker) {
  const upright = marker != null && path("marker", `M${100 * marker} 0v100`);
  return el("svg:svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, shapes, upright);
}

function drawParts(panel, at, top, side, onTag) {
  return panel.series.map((series) => {
    const value = series.values[at];
    const name = `${panel.labels[at]}: ${series.name}`;
    const clickable = panel.filters && onTag && !panel.upright;
    return (
      value > 0 &&
      el(clickable ? "button" : "span", {
        type: clickable && "button",
        class: `part colour-${series.tone}`,
        style: { [side]: share(value, top) },
        title: `${name}, ${amount(panel, value)}`,
        onclick: panel.filters && onTag && (() => onTag(name, panel.labels[at], series.name)),
      })
    );
  });
}

function drawLyingBars(panel, onTag) {
  const most = Math.max(...totalsOf(panel));
  // Large shares are read against the whole, and small ones against each other.
  const top = panel.percent && most > 1 / 3 ? Math.max(most, 1) : most;
  const values = (at) =>
    panel.series
      .filter((series) => series.values[at] > 0)
      .map(({ values, tone }) =>
        el("span", { class: panel.series.length > 1 && `ink-${tone}` }, amount(panel, values[at])),
      );
  const rows = panel.labels.map((label, at) => [
    el("span.bar-label", label),
    el("span.bar", drawParts(panel, at, top, "width", onTag)),
    el("span.bar-values", values(at).length > 0 ? values(at) : amount(panel, 0)),
  ]);
  return el("div.bars", rows);
}

/** Axes around `marks`. `position` gives a label's place along the bottom, from 0 to 1. */
function drawPlot(panel, top, position, marks) {
  const longest = Math.max(1, ...panel.labels.map((label) => label.length));
  const step = Math.ceil(panel.labels.length / Math.max(2, Math.floor(42 / (longest + 1))));
  const ticks = panel.labels.map(
    (label, at) =>
      at % step === 0 && el("span", { style: { left: share(position(at), 1) } }, label),
  );
  const spoken = panel.series.map(({ name, values }) => {
    const peak = Math.max(...values.map((value) => value ?? 0));
    return `${name} is highest at ${panel.labels[values.indexOf(peak)]}, with ${amount(panel, peak)}`;
  });
  return el(
    "div.plot",
    { role: "img", "aria-label": `${panel.title}. ${spoken.join(". ")}` },
    el(
      "div.y-axis",
      [top, top / 2, 0].map((y) => el("span", amount(panel, y))),
    ),
    el("div.marks", marks),
    el("div.x-axis", ticks),
  );
}

function drawUprightBars(panel, onTag) {
  const top = roundUp(Math.max(...totalsOf(panel)));
  const columns = panel.labels.map((_, at) =>
    el("span.column", drawParts(panel, at, top, "height", onTag)),
  );
  return drawPlot(panel, top, (at) => (at + 0.5) / columns.length, columns);
}

function drawLines(panel) {
  const top = roundUp(Math.max(...panel.series.flatMap((each) => each.values.map((v) => v ?? 0))));
  const position = (at) => (panel.labels.length > 1 ? at / (panel.labels.length - 1) : 0.5);
  const lines = panel.series.map((series) => {
    const points = series.values.flatMap((value, at) =>
      value == null ? [] : [`${100 * position(at)} ${100 - (100 * value) / top}`],
    );
    if (points.length === 0) return null;
    if (panel.filled) return inTone(series.tone, area(points), line(points));
    const dots = points.map((point) => `M${point}h0`).join("");
    return inTone(series.tone, line(points), points.length <= 24 && path("line dots", dots));
  });
  return drawPlot(panel, top, position, drawShapes(lines, panel.marker));
}

function drawStrip({ name, curves, ranges, summary }, marker) {
  const shapes = curves.map(({ values, tone }) => {
    const peak = Math.max(...values);
    const points = values.map(
      (v, at) => `${(100 * at) / (values.length - 1)} ${100 - (90 * v) / peak}`,
    );
    return inTone(tone, area(points), line(points));
  });
  const spans = ranges.map(({ at, low, high, tone }, index) => {
    const y = (100 * (index + 1)) / (ranges.length + 1);
    const reach = path("line reach", `M${100 * low} ${y}H${100 * high}`);
    return inTone(tone, reach, path("line point", `M${100 * at} ${y}h0`));
  });
  const spoken = summary ? { role: "img", "aria-label": summary } : { "aria-hidden": "true" };
  const values = ranges.map(({ text, tone }) => el("span", { class: `ink-${tone}` }, text));
  return [
    el("span.bar-label", name),
    el("div.marks", { ...spoken }, drawShapes([shapes, spans], marker)),
    el("span.strip-values", values),
  ];
}

function drawStrips({ strips, ticks, legend, marker }) {
  const labels = ticks.map(([at, label]) => el("span", { style: { left: share(at, 1) } }, label));
  const rows = strips.map((strip) => drawStrip(strip, marker));
  const keys = legend.map(([name, tone]) => drawKey(name, tone));
  return [el("div.strips", rows, el("div.x-axis", labels)), el("p.legend", keys)];
}

function drawExamples({ items, unfolded }) {
  const draw = (some) =>
    el(
      "div.items.stack",
      some.map((item) => drawItem(item)),
    );
  const folded = items.slice(unfolded ?? items.length);
  return [
    draw(items.slice(0, unfolded ?? items.length)),
    folded.length > 0 && el("details.folded", el("summary", `${folded.length} more`), draw(folded)),
  ];
}

function drawGroups({ groups }, _, onGroup) {
  const draw = (group) =>
    el(
      "div.quote.colour-info",
      el(
        "p.quote-heading",
        el("bdi", group.name),
        " ",
        onGroup &&
          button(`Show these ${number(group.members.length)}`, () => onGroup(group), {
            class: "tag tone-info",
          }),
      ),
      group.members
        .filter(([, title]) => title !== group.name)
        .slice(0, SHOWN_MEMBERS)
        .map(([, title]) => el("p.caption", { dir: "auto" }, title)),
    );
  const folded = groups.slice(SHOWN_GROUPS);
  return [
    groups.slice(0, SHOWN_GROUPS).map(draw),
    folded.length > 0 &&
      el("details.folded", el("summary", `${number(folded.length)} more`), folded.map(draw)),
  ];
}

function drawGrid(panel) {
  const heads = panel.columns.map((name) => el(name ? "th" : "td", name));
  const drawCell = (cell) => el("td", { class: /^[+-]?\d.{0,32}$/.test(cell) && "figure" }, cell);
  const rows = panel.rows.map((row) => el("tr", row.map(drawCell)));
  const table = el("table", el("thead", el("tr", heads)), el("tbody", rows));
  return el("div.scroller", { tabindex: 0 }, table);
}

const drawStat = ({ value, label, tone }) =>
  el("p.stat.card", el("strong", { class: `ink-${tone}` }, value), label);

const UNFRAMED = ["stats", "heading", "examples"];
const PANEL_BODIES = {
  stats: (panel) => el("div.stats", panel.stats.map(drawStat)),
  bars: (panel, onTag) => [
    (panel.upright ? drawUprightBars : drawLyingBars)(panel, onTag),
    drawLegend(panel),
  ],
  lines: (panel) => [drawLines(panel), drawLegend(panel)],
  strips: drawStrips,
  grid: drawGrid,
  quotes: (panel) =>
    panel.quotes.map(({ heading, texts, tone }) =>
      el(
        "div",
        { class: `quote colour-${tone}` },
        el("p", { class: texts.length > 0 && "quote-heading" }, heading),
        texts.map((text) => el("p.quoted", { dir: "auto" }, text)),
      ),
    ),
  examples: drawExamples,
  groups: drawGroups,
  heading: () => null,
};

/** Give each toneless series a colour, which its name keeps from chart to chart where it can. */
function coloured(panels) {
  const colours = new Map();
  const palette = [...Array(PALETTE_SIZE).keys()];
  return panels.map((panel) => {
    const toneless = (panel.series ?? []).filter(({ tone }) => !tone).map(({ name }) => name);
    const tones = new Map();
    const unused = (colour) => ![...tones.values()].includes(colour);
    for (const name of toneless.filter((name) => colours.has(name))) {
      if (unused(colours.get(name))) tones.set(name, colours.get(name));
    }
    for (const name of toneless.filter((name) => !tones.has(name))) {
      tones.set(name, palette.find(unused) ?? tones.size % PALETTE_SIZE);
      colours.set(name, tones.get(name));
    }
    return {
      ...panel,
      series: panel.series?.map((each) => ({ ...each, tone: each.tone ?? tones.get(each.name) })),
    };
  });
}

const classesOf = ({ type, wide }) => [
  `panel panel-${type}`,
  wide && "wide",
  !UNFRAMED.includes(type) && "card",
];

/**
 * `onTag(...names)` is called with the tags that a clicked bar may stand for, likeliest first, and
 * `onGroup(group)` with a group whose items are wanted.
 */
export function drawPanels(panels, { onTag, onGroup } = {}) {
  const drawn = coloured(panels).map((panel) =>
    el(
      "section",
      { class: classesOf(panel).filter(Boolean).join(" ") },
      panel.title && el("h2", panel.title),
      panel.caption && caption(panel.caption),
      PANEL_BODIES[panel.type](panel, onTag, onGroup),
    ),
  );
  return el("div.panels", drawn);
}
