// Draws the items of evidence.py.
import { button, el, number, outsideLink } from "./dom.js";

const WEIGHTED = /^(.*) \(([+-]\d+\.\d)\)$/s;
const FULL_WEIGHT = 4;
const LONG_LEAD = 400;

function drawSpan([text, mark, note]) {
  if (!mark && !note) return text;
  const name = { inserted: "ins", removed: "del", moved: "span", gap: "span" }[mark] ?? "mark";
  const tone = name === "mark" ? `tone-${mark || "plain"}` : mark;
  return el(name, { class: tone }, text, note && el("small.span-note", note));
}

function drawDiffKey(block) {
  const used = ["removed", "inserted"].filter((mark) =>
    block.spans.some((span) => span[1] === mark),
  );
  return el(
    "p.diff-key",
    { "aria-hidden": "true" },
    used.map((mark) => drawSpan([mark, mark])),
  );
}

export function drawBlocks(blocks) {
  const drawn = blocks.map((block) =>
    el(
      "div",
      { class: `block ${block.style ?? "prose"} indent-${Math.min(block.indent ?? 0, 3)}` },
      block.heading && el("p.block-heading", block.heading),
      el("p.block-text", { dir: "auto" }, block.spans.map(drawSpan)),
      block.style === "diff" && drawDiffKey(block),
    ),
  );
  return el("div.blocks.stack", drawn);
}

/** A reason that ends in a weight, as in "adds a link (+1.2)", gets a bar for it. */
function drawReason(reason) {
  const [, text, weight] = WEIGHTED.exec(reason) ?? [];
  if (!weight) return el("li.stated", reason);
  const tone = weight > 0 ? "bad" : "good";
  const width = `${100 * Math.min(1, Math.abs(weight) / FULL_WEIGHT)}%`;
  return el(
    "li.reason",
    el("span", { class: `weight ink-${tone}` }, weight.replace("-", "−")),
    el("span", { class: `pull colour-${tone}` }, el("i", { style: { width } })),
    el("span", text),
  );
}

/** Where long posts come before the deciding sentence, it is also quoted above them. */
function drawDeciding(blocks = []) {
  const spans = blocks.flatMap((block) => block.spans);
  const at = spans.findIndex(([, , note]) => note === "deciding");
  const before = spans.slice(0, Math.max(at, 0)).reduce((sum, [text]) => sum + text.length, 0);
  return before > LONG_LEAD && drawBlocks([{ spans: [spans[at]] }]);
}

export const drawBadge = (item) => el("span", { class: `badge tone-${item.tone}` }, item.badge);

/** One item. `place` is its number in a ranking; `onTag` makes its tags buttons. */
export function drawItem(item, { place, onTag, heading = "h3" } = {}) {
  const tags = (item.tags ?? [])
    .filter(([text]) => text !== item.badge)
    .map(([text, tone]) => {
      const look = { class: `tag tone-${tone}` };
      return onTag ? button(text, () => onTag(text), look) : el("span", look, text);
    });
  const facts = [place && `No. ${number(place)}`, ...(item.facts ?? []), `id ${item.id}`];
  const title = item.title || "Untitled";
  return el(
    "article.item.card.stack",
    el(
      "header",
      drawBadge(item),
      el(
        "div.item-name",
        el(heading, { class: "item-title" }, el("bdi", outsideLink(item.url, title) ?? title)),
        el(
          "p.facts",
          facts.filter(Boolean).map((fact) => el("bdi", fact)),
        ),
      ),
    ),
    item.reasons?.length > 0 && el("ul.reasons", item.reasons.map(drawReason)),
    drawDeciding(item.blocks),
    drawBlocks(item.blocks?.length ? item.blocks : [{ spans: [[item.gist]] }]),
    tags.length > 0 && el("p.tags", tags),
  );
}
