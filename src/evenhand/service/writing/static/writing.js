// The writing page, with what a steward needs to put it on a review site.
import { get } from "/static/api.js";
import { caption, el, fill, menu, notice, number, toggles } from "/static/dom.js";
import { kindNamed } from "/static/kinds.js";
import { overview } from "/static/overview.js";
import { addPage } from "/static/pages.js";
import { drawPanels } from "/static/panels.js";
import { action, copy, load } from "/static/states.js";
import { drawWriter } from "./writer.js";

/** The draft outlives a look at another page, but not the tab. */
const box = el("textarea.draft", {
  rows: 9,
  maxlength: 10000,
  "aria-label": "Your review",
  placeholder: "Write here, or build it from your verdicts.",
});

async function drawCounts() {
  const rows = Object.entries(await get("/api/suggestions")).map(
    ([place, { taken, edited, refused }]) => [
      place === "app" ? "This page" : place,
      ...[taken, edited, refused].map(number),
    ],
  );
  if (rows.length === 0)
    return caption(
      "No suggestion has been taken, edited or refused yet. Counts appear here once one is.",
    );
  return drawPanels([
    {
      type: "grid",
      title: "What became of suggestions",
      columns: ["Where", "Taken", "Edited", "Refused"],
      rows,
    },
  ]);
}

function drawEmbedding(labeller) {
  const tag = `<script src="${location.origin}/embed/writer.js" data-target="#review" data-labeller="${labeller}"></script>`;
  const origins = overview.embed_origins;
  return [
    el(
      "p",
      "One script tag puts this help under a site's own text box. Set ",
      el("code", "data-target"),
      " to that box.",
    ),
    el(
      "div.row",
      el("code.grow.snippet", tag),
      action("Copy the tag", () => copy(tag, "tag")),
    ),
    origins.length > 0
      ? caption(`It is open to: ${origins.join(", ")}.`)
      : notice(
          "info",
          "No site may embed it yet. Start the service with ",
          el("code", "--embed-origin URL"),
          ".",
        ),
  ];
}

async function writingPage({ signal }) {
  const names = [
    ...new Set([
      ...overview.sources.filter(({ kind }) => kind === "reviews").map(({ id }) => id),
      ...kindNamed("reviews").shipped,
    ]),
  ];
  const labeller = menu(
    names.map((name) => [name, name]),
    localStorage.labeller,
    { onchange: start },
  );
  const [verdicts, coverage, embedding, counts] = [1, 2, 3, 4].map(() => el("div.stack"));
  let stars = null;
  let writer;
  let leaving;

  function start() {
    localStorage.labeller = labeller.value;
    leaving?.abort();
    const mine = (leaving = new AbortController());
    fill(embedding, drawEmbedding(labeller.value));
    load(verdicts, "the aspects", async () => {
      const drawn = await drawWriter({
        service: "",
        labeller: labeller.value,
        box,
        stars: () => stars,
        signal: AbortSignal.any([signal, mine.signal]),
      });
      if (mine === leaving) fill(coverage, (writer = drawn).coverage);
      return drawn.verdicts;
    });
  }

  const rate = (chosen) => ((stars = chosen), writer?.starsChanged());
  start();
  return el(
    "div.sheet.stack",
    el(
      "div.halves.writing",
      el(
        "section.card.stack",
        el(
          "div.row",
          el("h2.grow", "What did you think?"),
          el("label.row.soft", "Aspects of", labeller),
        ),
        verdicts,
      ),
      el(
        "section.card.stack.aside",
        el(
          "div.row",
          el("h2.grow", "Your review"),
          toggles(
            "Stars",
            [1, 2, 3, 4, 5].map((n) => [n, `${n}★`]),
            null,
            rate,
            { clearable: true },
          ),
        ),
        box,
        coverage,
        el(
          "div.row",
          el("p.caption.grow", "Your draft is never stored."),
          action("Copy the review", () => copy(box.value, "review"), { class: "primary" }),
        ),
      ),
    ),
    el(
      "details.about",
      { ontoggle: () => load(counts, "the counts", drawCounts) },
      el("summary", "Put this on your review site"),
      el("div.stack", el("div.card", embedding), counts),
    ),
  );
}

addPage({
  name: "write",
  title: "Write a review",
  page: writingPage,
  iconPath: "M4 5h12M4 9h12M4 13h6M14 12v5M11.5 14.5h5",
});
