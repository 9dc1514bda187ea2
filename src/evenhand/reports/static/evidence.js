// Draws the items of evidence.py. Contributed text only ever becomes a text node.

/** An element. Attributes that are null or false are left out, and "on..." ones are listeners. */
function el(name, attributes = {}, ...children) {
  const node = name.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", name.slice(4))
    : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(node.style, value);
    else node.setAttribute(key, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

function drawSpan([text, mark, note]) {
  if (!mark && !note) return text;
  const name = { inserted: "ins", removed: "del", moved: "span", gap: "span" }[mark] ?? "mark";
  const tone = name === "mark" ? `tone-${mark || "plain"}` : mark;
  return el(name, { class: tone }, text, note && el("small", { class: "span-note" }, note));
}

function drawBlock(block) {
  return el(
    "div",
    { class: `block ${block.style ?? "prose"} indent-${Math.min(block.indent ?? 0, 3)}` },
    block.heading && el("p", { class: "block-heading" }, block.heading),
    el("p", { class: "block-text", dir: "auto" }, block.spans.map(drawSpan)),
  );
}

/** One item. `place` is its number in a ranking; `onTag` makes its tags buttons. */
function drawItem(item, { place, onTag } = {}) {
  const title = /^https?:\/\//i.test(item.url ?? "")
    ? el("a", { href: item.url, target: "_blank", rel: "noopener noreferrer" }, item.title)
    : item.title;
  const tags = (item.tags ?? []).map(([text, tone]) =>
    onTag
      ? el("button", { type: "button", class: `tag tone-${tone}`, onclick: () => onTag(text) }, text)
      : el("span", { class: `tag tone-${tone}` }, text),
  );
  const facts = [place && `No. ${place.toLocaleString("en")}`, `id ${item.id}`, ...(item.facts ?? [])];
  const reasons = (item.reasons ?? []).map((reason) => el("li", {}, reason));
  return el(
    "article",
    { class: `item edge-${item.tone}` },
    el(
      "header",
      {},
      el("span", { class: `badge tone-${item.tone}` }, item.badge),
      el(
        "div",
        { class: "item-name" },
        el("h3", { dir: "auto" }, title),
        el("p", { class: "facts" }, facts.filter(Boolean).map((fact) => el("bdi", {}, fact))),
      ),
      tags.length > 0 && el("p", { class: "tags" }, tags),
    ),
    reasons.length > 0 && el("ul", { class: "reasons" }, reasons),
    item.blocks?.length ? item.blocks.map(drawBlock) : drawBlock({ spans: [[item.gist]] }),
  );
}
