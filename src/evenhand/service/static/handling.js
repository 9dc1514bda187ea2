// What has become of an item: who judged it and how, what its site shows, and what failed.
import { confirmed } from "./dialogs.js";
import { button, caption, el, notice } from "./dom.js";
import { hasDraft } from "./drafts.js";
import { icon } from "./icons.js";
import { capital } from "./words.js";

// Browsers keep crypto.randomUUID from pages that come over plain HTTP from another machine.
localStorage.browser ??= crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Who is judging: the name in the sidebar or, without one, this browser. */
export const signature = () => ({
  ...(localStorage.steward && { steward: localStorage.steward }),
  browser: localStorage.browser,
});

const isMine = ({ steward, browser }) =>
  steward
    ? steward.toLowerCase() === localStorage.steward?.toLowerCase()
    : browser === localStorage.browser;

export const giverOf = (given) => (isMine(given) ? "You" : (given.steward ?? "Someone else"));

const hasTag = ({ view }, wanted) => view.tags?.some(([tag]) => tag === wanted);

/** Other people's verdicts on the item's present text. */
export const colleagues = (item) => item.verdicts.filter((each) => each.current && !isMine(each));

export const disagreed = (item) => hasTag(item, "disagreement");

export const spell = (judge, verdict) => judge.spelt?.(verdict) ?? judge.words(verdict)[0];

/** The few words at the end of an item's row. */
export function drawMark(item, judge, ledger) {
  const mark = (ink, ...content) => el("span", { class: `row-mark ${ink}` }, content);
  const trouble = ledger.troubleOf(item);
  if (ledger.isSaving(item)) return mark("soft", "saving");
  if (trouble) return mark("ink-bad", trouble.mark);
  if (hasDraft(item)) return mark("ink-warn", "draft");
  if (disagreed(item)) return mark("ink-warn", icon("scales"), "disagreement");
  if (item.verdict) {
    const [text, tone] = judge.words(item.verdict);
    return mark(`ink-${tone}`, icon("check"), text);
  }
  if (item.closed) return mark("soft", item.closed !== item.view.badge && item.closed);
  return mark("soft", item.verdicts.length > 0 && "changed");
}

function drawVerdict(given, judge, undo) {
  const [giver, mine] = [giverOf(given), isMine(given)];
  async function remove() {
    const text = `${giver} gave it, and will not be told. Your own verdict would outrank it.`;
    if (await confirmed("Remove this verdict?", text, "Remove")) undo(given.id);
  }
  return el(
    "div",
    { class: `notice given row tone-${given.current ? judge.words(given.verdict)[1] : "plain"}` },
    el(
      "span",
      { class: "grow" },
      el("bdi", {}, giver),
      given.current ? " judged this: " : " judged an earlier text: ",
      el("strong", {}, spell(judge, given.verdict)),
      ".",
    ),
    mine ? button("Take it back", () => undo(given.id)) : button("Remove", remove),
  );
}

/** What stands above an item's evidence. `undo` takes a verdict's id. */
export function drawHandling(item, judge, trouble, undo) {
  const remarks = [
    disagreed(item) && "These verdicts differ, and the newest counts.",
    !item.verdict && item.verdicts.length > 0 && "It has changed since, and needs a new verdict.",
    item.closed && `Its site shows it as ${item.closed}.`,
  ].filter(Boolean);
  return el(
    "div",
    { class: "stack handling" },
    trouble && notice("bad", el("strong", {}, `${capital(trouble.mark)}. `), trouble.message),
    item.verdicts.map((given) => drawVerdict(given, judge, undo)),
    remarks.length > 0 && caption(remarks.join(" ")),
  );
}
