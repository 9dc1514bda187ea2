// Reviews in the web app. A verdict is every aspect and sentiment that a review holds.
import { get } from "/static/api.js";
import { button, caption, el } from "/static/dom.js";
import { chosenLabels } from "/static/drafts.js";
import { counted, sourceApi } from "/static/words.js";

export const iconPath = "M10 3l2.1 4.5 4.9.6-3.6 3.4.9 4.9L10 14l-4.3 2.4.9-4.9L3 8.1l4.9-.6z";
export const question = "What is praised or criticised?";
export const urgent = [
  ["critical", "bad"],
  ["mixed", "warn"],
];
export const audited = "Each review is scored again with other names and identities in it.";
export const learnt = "It also learns your aspects and seeds.";
export const modelNoun = "labeller";

const TONES = { positive: "good", neutral: "plain", negative: "bad" };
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

function open(known, item, redraw) {
  const modelled = segmentsOf(item).flatMap(({ labels }) =>
    labels.map(({ aspect, sentiment }) => [aspect, sentiment]),
  );
  const given = item.verdict?.labels ?? modelled;
  const { labels, set, note } = chosenLabels(
    item,
    Object.fromEntries(given.map((pair) => [JSON.stringify(pair), true])),
    redraw,
  );
  const pairs = () => Object.keys(labels).map((key) => JSON.parse(key));
  const drawSign = (aspect, sentiment) => {
    const key = JSON.stringify([aspect, sentiment]);
    const toggle = () => {
      set(key, !labels[key]);
      drawn.ariaPressed = key in labels;
    };
    const drawn = button(SIGNS[sentiment], toggle, {
      class: `press-${TONES[sentiment]}`,
      title: sentiment,
      "aria-label": `${aspect}: ${sentiment}`,
      "aria-pressed": String(key in labels),
    });
    return drawn;
  };
  const aspects = new Set([...known, ...[...given, ...pairs()].map(([aspect]) => aspect)]);
  const rows = [...aspects].map((aspect) => {
    const signs = Object.keys(SIGNS).map((sentiment) => drawSign(aspect, sentiment));
    return el("div.spread.aspect-row", el("span", aspect), el("div.toggles", signs));
  });
  return {
    view: { ...item.view, title: item.view.gist },
    verdict: (key) => ({ labels: key === "n" ? [] : pairs() }),
    controls: el(
      "section.card.stack",
      el(
        "div",
        el("h3", "What does this review hold?"),
        caption(
          "Choose + for praise, − for criticism and = for neither, until the labels are right. Then confirm them.",
        ),
      ),
      el("div.aspect-rows", rows),
      note,
    ),
  };
}

export async function judge(source) {
  const known = (await get(sourceApi(source, "/aspects"))).map(({ name }) => name);
  return {
    verdicts: [
      { key: "a", name: "Confirm labels", tone: "primary" },
      { key: "n", name: "No opinion", tone: "tone-plain" },
    ],
    words: ({ labels }) =>
      labels.length > 0 ? [counted(labels.length, "labels"), "good"] : ["no opinion", "plain"],
    spelt: ({ labels }) =>
      labels.map(([aspect, sentiment]) => `${aspect} ${SIGNS[sentiment]}`).join(", ") ||
      "no opinion",
    row,
    open: (item, { redraw }) => open(known, item, redraw),
  };
}
