// Helps with the review in one text box. The writing page and the embed both draw it.
import { post } from "/static/api.js";
import { button, caption, drawTag, el, fill, notice, toggles } from "/static/dom.js";

const PAUSE_MILLISECONDS = 600;
const MOST_NOTES = 300;
const VERDICTS = [
  ["positive", "Good", "good"],
  ["neutral", "Okay", "plain"],
  ["negative", "Bad", "bad"],
];
const TONES = Object.fromEntries(VERDICTS.map(([sentiment, , tone]) => [sentiment, tone]));
const COVERED = { positive: "praised", neutral: "mentioned", negative: "criticised" };
const FINISHED = /[.!?…]["'”’)]*\s*$/;

const waitingFor = (text) => el("p.row.soft", { role: "status" }, el("span.spinner"), text);

/** Add to the end of the box as typing would, so that a site's own scripts hear of it. */
function appendTo(box, text) {
  if (box.maxLength >= 0 && box.value.length + text.length > box.maxLength) {
    throw new Error("That would make the review too long. Shorten it first.");
  }
  box.setRangeText(text, box.value.length, box.value.length, "end");
  box.dispatchEvent(new InputEvent("input", { bubbles: true }));
  box.dispatchEvent(new Event("change", { bubbles: true }));
}

function asNextSentence(draft, sentence) {
  if (!draft.trim() || draft.endsWith("\n")) return sentence;
  if (!FINISHED.test(draft)) return `\n${sentence}`;
  return /\s$/.test(draft) ? sentence : ` ${sentence}`;
}

/** One aspect: its verdict, its notes, and the sentence suggested for them. */
function drawVerdict(aspect, { box, ask, count }) {
  let sentiment = null;
  let asked = 0;
  const notes = el("input", {
    maxlength: MOST_NOTES,
    placeholder: "Any details, in a few words",
    "aria-label": `Notes on ${aspect}`,
    onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), suggest()),
  });
  const offer = el("div.offer.stack");
  const details = el(
    "div.notes",
    { hidden: true },
    notes,
    button("Suggest", () => suggest(), { "aria-label": `Suggest a sentence on ${aspect}` }),
  );

  async function suggest(refused = []) {
    const mine = ++asked;
    fill(offer, waitingFor("Writing. The first suggestion takes longest."));
    try {
      // With an unfinished sentence in the draft, the writer would finish that instead.
      const draft = FINISHED.test(box.value) ? box.value : "";
      const { sentences } = await ask("write", {
        draft,
        verdicts: [{ aspect, sentiment, notes: notes.value }],
        seed: refused.length,
      });
      if (mine !== asked) return;
      if (sentences.length === 0)
        return fill(offer, caption("Your review says this already. Add a detail to say more."));
      const [{ text, alternatives, fallback }] = sentences;
      present(
        [text, ...alternatives].filter((each) => !refused.includes(each)),
        refused,
        fallback,
      );
    } catch (error) {
      if (mine === asked) fill(offer, notice("bad", error.message));
    }
  }

  function present([text, ...others], refused, fallback) {
    if (!text)
      return fill(
        offer,
        caption("There is no other wording. Change the notes, or write it in your own words."),
      );
    const words = el("textarea", { rows: 2, "aria-label": `Suggestion on ${aspect}` }, text);
    function take() {
      const final = words.value.trim();
      try {
        if (final) appendTo(box, asNextSentence(box.value, final));
      } catch (error) {
        return fill(problem, notice("bad", error.message));
      }
      count(final === text ? "taken" : final ? "edited" : "refused");
      notes.value = "";
      close();
    }
    function another() {
      count("refused");
      if (others.length > 0) present(others, [...refused, text], fallback);
      else suggest([...refused, text]);
    }
    const close = () => (fill(offer), notes.focus());
    const problem = el(
      "div",
      fallback && caption("These are your notes, tidied. Edit them into a sentence if you like."),
    );
    const add = button("Add to review", take, { class: "primary" });
    fill(
      offer,
      words,
      problem,
      el(
        "div.row",
        add,
        button("Another", another),
        button("No thanks", () => (count("refused"), close()), { class: "quiet" }),
      ),
    );
    // Someone who has gone on typing elsewhere keeps their place.
    if (row.matches(":focus-within") || document.activeElement === document.body) add.focus();
  }

  function choose(chosen, click) {
    sentiment = chosen;
    asked++;
    fill(offer);
    details.hidden = !chosen;
    // A key's click has no count, and a touch would bring up a keyboard for optional notes.
    if (chosen && click.detail > 0 && click.pointerType !== "touch") notes.focus();
  }

  const head = el(
    "div.verdict-head",
    el("strong", aspect),
    toggles(aspect, VERDICTS, null, choose, { clearable: true }),
  );
  const row = el(
    "div.verdict-row.stack",
    { role: "group", "aria-label": `Your verdict on ${aspect}` },
    head,
    details,
    offer,
  );
  return row;
}

function drawCovered(aspects, { covered, questions, mismatch, english }) {
  const chips = aspects.map((aspect) => {
    const sentiments = covered.find((each) => each.aspect === aspect)?.sentiments;
    if (!sentiments) return el("span.tag.missing", aspect);
    const tone = sentiments.length > 1 ? "warn" : TONES[sentiments[0]];
    return drawTag(tone, `${aspect}: ${sentiments.map((each) => COVERED[each]).join(" and ")}`);
  });
  return [
    el(
      "p",
      el("strong", `Covers ${covered.length} of ${aspects.length} aspects. `),
      el("span.soft", questions[0]),
    ),
    el("div.row", chips),
    mismatch && notice("warn", mismatch),
    !english && notice("info", "The help works in English only. Carry on in your own words."),
  ];
}

/** What the draft covers, kept up with the typing, and ways to finish its last sentence. */
function drawCoverage(aspects, { box, ask, count, stars, signal }) {
  const coverage = el("div.stack.coverage", { "aria-live": "polite" });
  const endings = el("div.stack.endings");
  const finish = button("Finish my sentence", complete);
  let timer;
  let checked;

  async function check() {
    const now = { draft: box.value, stars: stars() };
    const mine = JSON.stringify(now);
    if (mine === checked) return;
    checked = mine;
    const blank = { covered: [], questions: ["Start typing, or pick a verdict."], english: true };
    try {
      const found = now.draft.trim() ? await ask("check", now) : blank;
      if (mine === checked) fill(coverage, drawCovered(aspects, found));
    } catch (error) {
      if (mine !== checked) return;
      checked = null;
      fill(coverage, notice("warn", `${error.message} Your text is safe in its box.`));
    }
  }

  function changed() {
    finish.hidden = !box.value.trim() || FINISHED.test(box.value);
    fill(endings);
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_MILLISECONDS);
  }

  async function complete() {
    const draft = box.value;
    fill(endings, waitingFor("Writing. The first suggestion takes longest."));
    const take = (text) => () => {
      try {
        appendTo(box, /\s$/.test(draft) ? text.trimStart() : text);
        count("taken");
        box.focus();
      } catch (error) {
        fill(endings, notice("bad", error.message));
      }
    };
    try {
      const { completions } = await ask("write", { draft, stars: stars() });
      if (draft !== box.value) return;
      const offers = completions.map(({ text, sentence }) =>
        button(sentence, take(text), { class: "ending" }),
      );
      const refuse = button("None of these", () => (count("refused"), fill(endings), box.focus()), {
        class: "quiet",
      });
      fill(
        endings,
        offers.length > 0
          ? [offers, refuse]
          : caption("No ending fits yet. Type a few more words."),
      );
    } catch (error) {
      fill(endings, notice("bad", error.message));
    }
  }

  box.addEventListener("input", changed, { signal });
  changed();
  check();
  return {
    node: el("div.stack", el("div.row.finish", finish), endings, coverage),
    changed,
  };
}

/**
 * Resolves to the two parts of the helper, and `starsChanged`. `service` is the service's origin,
 * and `stars()` gives the reviewer's rating, from 1 to 5, or null.
 */
export async function drawWriter({ service, labeller, box, stars, signal }) {
  const ask = (route, body) => post(`${service}/embed/${route}`, { labeller, ...body });
  // A lost count is not worth interrupting anyone for.
  const count = (outcome) => post(`${service}/embed/feedback`, { outcome }).catch(() => {});
  const aspects = await ask("aspects");
  const shared = { box, ask, count, stars, signal };
  const coverage = drawCoverage(aspects, shared);
  const verdicts = el(
    "div",
    aspects.map((aspect) => drawVerdict(aspect, shared)),
  );
  return { verdicts, coverage: coverage.node, starsChanged: coverage.changed };
}
