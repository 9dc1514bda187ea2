// A rater's sheets. The page shows no score, no label of the model's and no way to the queue.
import { get, post, request } from "/static/api.js";
import { button, caption, el, field, fill, pick } from "/static/dom.js";
import { drawBlocks } from "/static/evidence.js";
import { form, load, state } from "/static/states.js";
import { counted, sourceLink } from "/static/words.js";

const OUTCOMES = {
  accepted: ["check", "Thank you", "Your sheet counts."],
  inattentive: [
    "alert",
    "This sheet was set aside",
    "One item asked for a particular answer, and got another. Read each item of the next sheet to its end.",
  ],
  hasty: [
    "alert",
    "This sheet was set aside",
    "It came in before the least time was up. Take longer over the next.",
  ],
  spare: [
    "check",
    "Thank you",
    "Three other raters finished this sheet first, so it is kept as a spare.",
  ],
};

function drawGuide({ questions }) {
  const drawChoice = ({ name, examples }) => [
    el("dt", name),
    examples.map((text) => el("dd", el("q", text))),
  ];
  return el(
    "details.card.aside.guide",
    { open: true },
    el("summary", "Guide: examples of each answer"),
    questions.map(({ text, choices }) => [el("h2", text), el("dl", choices.map(drawChoice))]),
  );
}

/** One item's questions. `saved` holds the answers by their controls' names. */
function drawCase(guide, blocks, at, saved) {
  const radio = (name, value) =>
    pick({ type: "radio", name, value, checked: saved[name] === value }, value);
  const questions = guide.questions.map(({ text, choices }, number) => {
    const names = choices.map(({ name }) => name);
    if (number === 0 && guide.way_out) names.push(guide.way_out);
    return el(
      "fieldset",
      el("legend.caption", text),
      el(
        "div.row",
        names.map((name) => radio(`${at}-${number}`, name)),
      ),
    );
  });
  return el(
    "section.card.stack.case",
    { "aria-label": `Item ${at + 1}` },
    el("span.case-number", at + 1),
    drawBlocks(blocks),
    questions,
  );
}

function labelOf(guide, at, saved) {
  const answers = guide.questions.map((_, number) => saved[`${at}-${number}`]);
  if (guide.way_out && answers[0] === guide.way_out) return guide.way_out;
  return answers.every(Boolean) ? answers.join(": ") : null;
}

function drawSheet({ id, guide }, api, sheet, onDone, signal) {
  const memory = `sitting:${id}:${sheet.sitting}`;
  const saved = JSON.parse(sessionStorage[memory] ?? "{}");
  const cases = sheet.items.map((blocks, at) => drawCase(guide, blocks, at, saved));
  const labels = () => cases.map((_, at) => labelOf(guide, at, saved));
  const status = el("p.grow");
  const handIn = el("button.primary", "Hand in");
  const due = performance.now() + 1000 * sheet.seconds_left;

  function show() {
    const seconds = Math.ceil((due - performance.now()) / 1000);
    const wait =
      seconds > 0 && el("span.soft", ` You can hand in after ${counted(seconds, "seconds")}.`);
    fill(
      status,
      el("strong", `${labels().filter(Boolean).length} of ${cases.length} answered.`),
      wait,
    );
    handIn.disabled = seconds > 0;
    labels().forEach((label, at) => {
      cases[at].classList.toggle("answered", Boolean(label));
      for (const later of [...cases[at].querySelectorAll("fieldset")].slice(1))
        later.hidden = label === guide.way_out;
    });
    return seconds > 0;
  }

  async function submit() {
    const missing = labels().indexOf(null);
    if (missing >= 0) {
      cases[missing].querySelector("fieldset:not(:has(:checked)) input").focus();
      throw new Error(`Answer item ${missing + 1} first.`);
    }
    const reply = await request("PUT", `${api}/sittings/${sheet.sitting}`, { answers: labels() });
    sessionStorage.removeItem(memory);
    onDone(reply.status);
  }

  function onchange({ target }) {
    saved[target.name] = target.value;
    sessionStorage[memory] = JSON.stringify(saved);
    show();
  }

  const clock = setInterval(() => (signal?.aborted || !show()) && clearInterval(clock), 500);
  show();
  return el(
    "div.with-aside",
    drawGuide(guide),
    form({ class: "stack", onchange }, submit, cases, el("div.card.row.hand-in", status, handIn)),
  );
}

/** For a steward who rates, and can go on to the results. */
export async function ratingPage({ id, signal }) {
  const api = `/api/studies/${encodeURIComponent(id)}`;
  const { study } = await get(api);
  const href = sourceLink({ id: study.source }, `studies/${study.id}`);
  return drawRating(study, api, { results: el("a.button", { href }, "See the results"), signal });
}

export function drawRating(study, api, { results, signal } = {}) {
  const node = el("div.sheet");
  const name = el("input", {
    required: true,
    maxlength: 100,
    value: sessionStorage.rater ?? "",
    autocomplete: "off",
  });
  const other = () => button("Change rater", () => fill(node, welcome));

  function onDone(status) {
    fill(
      node,
      state(...OUTCOMES[status], button("Next sheet", nextSheet, { class: "primary" }), other()),
    );
    scrollTo(0, 0);
  }

  const nextSheet = () =>
    load(node, "your sheet", async () => {
      sessionStorage.rater = name.value;
      const sheet = await post(`${api}/sittings`, { rater: name.value });
      if (sheet) return drawSheet(study, api, sheet, onDone, signal);
      return state(
        "check",
        "No sheets are left for you",
        "You have done yours, or other raters hold the rest. You can close this page.",
        other(),
        results,
      );
    });

  const welcome = form(
    { class: "card stack welcome" },
    nextSheet,
    el("h2", "Help check a model's labels"),
    el(
      "p",
      "Read each short text, and choose the answer that fits it best. The examples beside the sheet are your guide. Work alone, and read every item to its end.",
    ),
    caption(
      `A sheet has ten items and one check of attention, and takes at least ${counted(study.least_seconds, "seconds")}.`,
    ),
    field("Your name", name, "Use the same name for every sheet."),
    el("button.primary", "Start"),
  );
  return fill(node, welcome);
}
