// A new model beside the old: on held-out verdicts, and in the audit.
import { drawAudit } from "./audit.js";
import { caption, drawTag, el, notice } from "./dom.js";
import { drawPanels } from "./panels.js";
import { action } from "./states.js";
import { counted } from "./words.js";

const OUTCOMES = {
  better: ["good", "The new model does better on the held-out verdicts."],
  worse: ["bad", "The new model does worse on the held-out verdicts than the old."],
  mixed: ["warn", "The new model is clearly worse on at least one measure. Read the figures."],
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

function drawFigure(figure, headings) {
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
      caption(name),
      el("strong", points(figure[key])),
      caption(figure[`${key}_interval`].map(points).join(" to ")),
    );
  };
  const [tone, text] = CHANGES[figure.outcome];
  return el(
    "div.card.stack.measure",
    { role: "group", "aria-label": figure.name },
    el(
      "div.row",
      el(
        "div.grow",
        el("strong", figure.name),
        caption(`On ${counted(figure.verdicts, "verdicts")}`),
      ),
      drawTag(tone, text),
    ),
    el(
      "div.values",
      drawValue("old", headings.old),
      drawValue("new", headings.new),
      drawValue("change", "Change"),
    ),
  );
}

const drawNotes = (title, lines) =>
  lines.length > 0 &&
  el(
    "div.card.stack",
    el("h3", title),
    lines.map((line) => caption(line)),
  );

const drawUnchanged = (result) =>
  el(
    "section.card.stack.comparison",
    el("h2", "No new model"),
    el(
      "p",
      result.trained_on == null
        ? `“${result.name}” gives the same scores as “${result.against_name}”, so there is nothing to compare.`
        : `Retraining with ${counted(result.trained_on, "verdicts")} gave a model that scores just as “${result.against_name}” does, so none was kept. Judge more, then retrain.`,
    ),
    result.notes.map((line) => caption(line)),
  );

export function drawComparison(result, { inUse, stale, adopt }) {
  if (result.unchanged) return drawUnchanged(result);
  const [tone, text] = OUTCOMES[result.comparison.outcome];
  const adopted = result.model === inUse;
  const headings = {
    old: result.against === inUse ? "Old, in use" : "Old",
    new: adopted ? "New, in use" : "New",
  };
  const findings = result.audit_panels.filter(({ type }) => type === "quotes");
  const tables = result.audit_panels.slice(result.audit_panels.indexOf(findings.at(-1)) + 1);
  const learnt =
    result.trained_on == null ? "" : `Trained with ${counted(result.trained_on, "verdicts")}. `;
  const outdated =
    result.against === inUse
      ? stale && "Items, scores or verdicts have changed since this comparison. Run it again."
      : !adopted && "This was compared with a model that is not in use. Compare it again below.";
  return el(
    "section.stack.comparison",
    el(
      "div.row",
      el(
        "div.grow",
        el("h2", "New against old"),
        caption(`New: ${result.name}. Old: ${result.against_name}.`),
        caption(
          `${learnt}Compared on ${counted(result.comparison.held_out, "held-out verdicts")}.`,
        ),
      ),
      adopted
        ? drawTag("good", "Adopted")
        : action("Adopt the new model", () => adopt(result.model), {
            class: tone === "good" && "primary",
          }),
    ),
    outdated && notice("warn", outdated),
    el(
      "div.halves",
      el(
        "div.stack",
        el("h3", "On held-out verdicts"),
        notice(tone, text),
        result.comparison.figures.map((figure) => drawFigure(figure, headings)),
        result.comparison.figures.length > 0 &&
          caption(
            "Out of 100, with 95% intervals. Verdicts come mostly from the top of the queue, so these figures compare the models, and do not describe the whole site.",
          ),
        drawNotes("What was counted", result.notes),
        drawNotes("The new model's limits", result.warnings),
      ),
      el(
        "div.stack",
        el("h3", "In the audit"),
        drawPanels(findings),
        findings.length === 0 && caption(result.audit_notes.join(" ")),
      ),
    ),
    findings.length > 0 &&
      el(
        "details.about",
        el("summary", "The audit's tables"),
        el("div.stack", drawAudit(tables, result.audit_notes)),
      ),
  );
}
