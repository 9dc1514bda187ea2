// A new model beside the one in use: on held-out verdicts, and in the audit.
import { drawAudit } from "./audit.js";
import { caption, el, notice, number } from "./dom.js";
import { drawPanels } from "./panels.js";
import { action } from "./states.js";
import { counted } from "./words.js";

const OUTCOMES = {
  better: ["good", "The new model does better on the held-out verdicts."],
  worse: [
    "bad",
    "The new model does worse on the held-out verdicts. Keep the one in use, and judge more.",
  ],
  mixed: [
    "warn",
    "The new model is clearly worse on at least one measure. Read the figures before you adopt it.",
  ],
  close: ["info", "The held-out verdicts do not tell the two models apart. More verdicts may."],
  unknown: [
    "warn",
    "Too few verdicts are held out to say which model is better. Judge more before you trust the new one.",
  ],
};
const CHANGES = {
  better: ["good", "better"],
  worse: ["bad", "worse"],
  close: ["plain", "no clear change"],
  unknown: ["plain", "too few to say"],
};

function drawFigure(figure) {
  const drawValue = (key, name) => {
    const signDisplay = key === "change" ? "exceptZero" : "auto";
    const points = (share) =>
      (100 * share).toLocaleString("en", {
        signDisplay,
        minimumFractionDigits: 1,
        maximumFractionDigits: 1,
      });
    return el(
      "div",
      {},
      caption(name),
      el("strong", {}, points(figure[key])),
      caption(figure[`${key}_interval`].map(points).join(" to ")),
    );
  };
  const [tone, text] = CHANGES[figure.outcome];
  return el(
    "div",
    { class: "card stack measure", role: "group", "aria-label": figure.name },
    el(
      "div",
      { class: "row" },
      el("strong", { class: "grow" }, figure.name),
      el("span", { class: `tag tone-${tone}` }, text),
    ),
    el(
      "div",
      { class: "values" },
      drawValue("old", "In use"),
      drawValue("new", "New"),
      drawValue("change", "Change"),
    ),
  );
}

export function drawComparison(result, inUse, adopt) {
  const [tone, text] = OUTCOMES[result.comparison.outcome];
  const adopted = result.model === inUse;
  const findings = result.audit_panels.filter(({ type }) => type === "quotes");
  const tables = result.audit_panels.slice(result.audit_panels.indexOf(findings.at(-1)) + 1);
  const learnt =
    result.trained_on == null ? "" : `Trained with ${counted(result.trained_on, "verdicts")}. `;
  return el(
    "section",
    { class: "stack comparison" },
    el(
      "div",
      { class: "row" },
      el(
        "div",
        { class: "grow" },
        el("h2", {}, "New against old"),
        caption(`${result.name}. ${learnt}${number(result.comparison.held_out)} held out.`),
      ),
      adopted
        ? el("span", { class: "tag tone-good" }, "Adopted")
        : action("Adopt the new model", () => adopt(result.model), {
            class: tone === "good" && "primary",
          }),
    ),
    !adopted &&
      result.against !== inUse &&
      notice(
        "warn",
        "This was compared with a model that is no longer in use. Compare it again below.",
      ),
    el(
      "div",
      { class: "halves" },
      el(
        "div",
        { class: "stack" },
        el("h3", {}, "On held-out verdicts"),
        notice(tone, text),
        result.comparison.figures.map(drawFigure),
        result.comparison.figures.length > 0 &&
          caption(
            "Out of 100, with 95% intervals. Verdicts come mostly from the top of the queue, so these figures compare the models, and do not describe the whole site.",
          ),
        result.warnings.length > 0 &&
          el(
            "div",
            { class: "card stack" },
            el("h3", {}, "The new model's limits"),
            result.warnings.map((line) => caption(line)),
          ),
      ),
      el(
        "div",
        { class: "stack" },
        el("h3", {}, "In the audit"),
        drawPanels(findings),
        findings.length === 0 && caption(result.audit_notes.join(" ")),
      ),
    ),
    findings.length > 0 &&
      el(
        "details",
        { class: "about" },
        el("summary", {}, "The audit's tables"),
        el("div", { class: "stack" }, drawAudit(tables, result.audit_notes)),
      ),
  );
}
