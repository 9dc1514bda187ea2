// A source's label studies: start one, hand out its link, and read its results.
import { get, post, remove } from "/static/api.js";
import { caption, drawTag, el, field, fill, menu, notice, number } from "/static/dom.js";
import { download, icon } from "/static/icons.js";
import { JOB_TITLES, follow, progressBar } from "/static/jobs.js";
import { overview } from "/static/overview.js";
import { addPage, addTab } from "/static/pages.js";
import { drawPanels } from "/static/panels.js";
import { action, confirmed, copy, form, state } from "/static/states.js";
import { counted, sourceApi, sourceLink, when } from "/static/words.js";
import { ratingPage } from "./rating.js";

const UNITS = {
  threads: [["branches", "Answers with their replies"]],
  reviews: [
    ["segments", "Segments of reviews"],
    ["passages", "Passages from the writer"],
  ],
};
const SET_ASIDE = {
  inattentive: "failed the attention check",
  hasty: "came too quickly",
  spare: "came after three others",
};

const titleOf = (study) => `Study ${study.id}: ${study.unit}`;
const accepted = (results) => results.sheets.accepted ?? 0;
const sheetsDone = (results) =>
  `${number(accepted(results))} of ${counted(results.sheets_needed, "sheets")} rated`;
const drawProgress = (results) =>
  progressBar("Sheets rated", accepted(results) / (results.sheets_needed || 1));

const drawListed = (source, { study, results }) =>
  el(
    "a.card.stack.listed",
    { href: sourceLink(source, `studies/${study.id}`) },
    el(
      "div.row",
      el("h2.grow", titleOf(study)),
      results.accuracy && drawTag("good", `${Math.round(100 * results.accuracy.value)}% accuracy`),
    ),
    drawProgress(results),
    caption(`${sheetsDone(results)} · ${study.model} · ${when(study.created)}`),
  );

async function studiesPage({ source, signal }) {
  const [studies, models] = await Promise.all([
    get(sourceApi(source, "/studies")),
    get("/api/models"),
  ]);
  const writers = models
    .filter(({ kind }) => kind === "writer")
    .map(({ id, card }) => [id, card.name]);
  const progress = el("div");
  const writer = field(
    "Writer",
    menu([["", "The service's writer"], ...writers], "", { name: "writer" }),
  );
  const unit = menu(UNITS[source.kind], null, {
    name: "unit",
    onchange: () => (writer.hidden = unit.value !== "passages" || writers.length === 0),
  });
  writer.hidden = true;
  const whole = (name, value, max) =>
    el("input", { type: "number", name, value, min: 1, max, required: true });

  async function start(fields) {
    const design = {
      unit: unit.value,
      sheets: Number(fields.get("sheets")),
      least_seconds: Number(fields.get("seconds")),
      writer: fields.get("writer") || null,
      seed: Math.floor(Math.random() * 2 ** 30),
    };
    try {
      const job = await post(sourceApi(source, "/studies"), design);
      const { result } = await follow(job, progress, signal);
      location.hash = sourceLink(source, `studies/${result.study}`);
    } catch (error) {
      fill(progress, notice("bad", error.message));
    }
  }

  return el(
    "div.sheet.with-aside",
    form(
      { class: "card stack aside" },
      start,
      el(
        "div",
        el("h2", "New study"),
        caption("Raters label a blind sample, even across labels. Each item gets three ratings."),
      ),
      field("What to rate", unit),
      writer,
      field("Sheets", whole("sheets", 5, 100), "Ten items each, and an attention check."),
      field("Least seconds a sheet", whole("seconds", 45, 3600)),
      el("button.primary", "Draw the sample"),
    ),
    el(
      "div.stack",
      progress,
      studies.length > 0
        ? studies.map((each) => drawListed(source, each))
        : state(
            "sheet",
            "No studies yet",
            "A study measures how often people agree with the model's labels. Draw a sample, then send its link to three or more raters.",
          ),
    ),
  );
}

async function studyPage({ source, id }) {
  const { study, results, panels, raters_link } = await get(
    `/api/studies/${encodeURIComponent(id)}`,
  );
  const link = new URL(raters_link, location).href;
  const setAside = Object.entries(SET_ASIDE)
    .filter(([status]) => results.sheets[status])
    .map(
      ([status, why]) => ` Set aside: ${counted(results.sheets[status], "sheets")} that ${why}.`,
    );
  async function removeStudy() {
    const loss = "Its sample and its ratings go for good.";
    if (!(await confirmed(`Remove study ${study.id}?`, loss))) return;
    await remove(`/api/studies/${study.id}`);
    location.hash = sourceLink(source, "studies");
  }
  return el(
    "div.sheet.stack",
    el(
      "section.card.stack",
      el(
        "div.row",
        el(
          "div.grow",
          el("h2", titleOf(study)),
          caption(
            `${counted(results.items, "items")} · Model: ${study.model} · ${when(study.created)}`,
          ),
        ),
        results.rated > 0 && download(`/api/studies/${study.id}/ratings.csv`, "Export ratings"),
        action("Remove", removeStudy, { class: "quiet" }),
      ),
      drawProgress(results),
      caption(`${sheetsDone(results)}, by ${counted(results.raters, "raters")}.`, setAside),
      overview.signed_in &&
        caption(
          "The link opens this study's sheets and nothing else. Do not give raters the service's token, which opens every queue.",
        ),
      accepted(results) < results.sheets_needed &&
        el(
          "div.row",
          el("input.grow", { readonly: true, value: link, "aria-label": "Link for raters" }),
          action([icon("link"), "Copy the raters' link"], () => copy(link, "link")),
          el("a.button.primary", { href: `#/rate/${study.id}` }, "Rate a sheet"),
        ),
    ),
    panels.length > 0
      ? drawPanels(panels)
      : state(
          "sheet",
          "No results yet",
          "Results appear once three raters have done the same sheet. Send them the link above.",
        ),
  );
}

const page = (asked) => (asked.id ? studyPage(asked) : studiesPage(asked));
addTab({ name: "studies", kinds: Object.keys(UNITS), page }, { after: "audit" });
addPage({ name: "rate", title: "Label study", page: ratingPage, alone: true });
JOB_TITLES.study = "Drawing a sample";
