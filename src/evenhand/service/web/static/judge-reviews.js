// Verdicts on reviews: every aspect and sentiment that a review holds.
import { get } from "./api.js";
import { SENTIMENT_TONES } from "./choices.js";
import { button, caption, el } from "./dom.js";
import { counted, sourceApi } from "./words.js";

const SIGNS = { positive: "+", neutral: "=", negative: "−" };

const segmentsOf = (item) => item.score?.segments ?? [];
const pairsOf = (segment) => [
  ...segment.labels.map(({ aspect, sentiment }) => [aspect, sentiment]),
  ...(segment.unmatched ? [["no aspect", segment.unmatched]] : []),
];

/** Under a label's filter, a row shows the clauses that carry that label. */
function row(item, tags) {
  const wanted = segmentsOf(item).filter((segment) =>
    pairsOf(segment).some((pair) => tags.includes(pair.join(": "))),
  );
  return [wanted.map(({ text }) => text).join(" … ") || item.view.gist, item.view.title];
}

function open(known, item) {
  const modelled = segmentsOf(item).flatMap(({ labels }) =>
    labels.map(({ aspect, sentiment }) => [aspect, sentiment]),
  );
  const given = item.verdict?.labels ?? modelled;
  const labels = new Map(given.map((pair) => [JSON.stringify(pair), pair]));
  const drawSign = (aspect, sentiment) => {
    const key = JSON.stringify([aspect, sentiment]);
    const toggle = () => {
      if (!labels.delete(key)) labels.set(key, [aspect, sentiment]);
      drawn.ariaPressed = labels.has(key);
    };
    const drawn = button(SIGNS[sentiment], toggle, {
      class: `press-${SENTIMENT_TONES[sentiment]}`,
      title: sentiment,
      "aria-label": `${aspect}: ${sentiment}`,
      "aria-pressed": String(labels.has(key)),
    });
    return drawn;
  };
  const rows = [...new Set([...known, ...given.map(([aspect]) => aspect)])].map((aspect) =>
    el(
      "div",
      { class: "aspect-row" },
      el("span", {}, aspect),
      el(
        "div",
        { class: "toggles" },
        Object.keys(SIGNS).map((sentiment) => drawSign(aspect, sentiment)),
      ),
    ),
  );
  return {
    view: { ...item.view, title: item.view.gist },
    verdict: (key) => ({ labels: key === "n" ? [] : [...labels.values()] }),
    controls: el(
      "section",
      { class: "card stack" },
      el(
        "div",
        {},
        el("h3", {}, "What does this review hold?"),
        caption(
          "Choose + for praise, − for criticism and = for neither, until the labels are right. Then confirm them.",
        ),
      ),
      el("div", { class: "aspect-rows" }, rows),
    ),
  };
}

export async function reviewJudge(source) {
  const known = (await get(sourceApi(source, "/aspects"))).map(({ name }) => name);
  return {
    verdicts: [
      { key: "a", name: "Confirm labels", tone: "primary" },
      { key: "n", name: "No opinion", tone: "tone-plain" },
    ],
    words: ({ labels }) =>
      labels.length > 0 ? [counted(labels.length, "labels"), "good"] : ["no opinion", "plain"],
    row,
    open: (item) => open(known, item),
  };
}
