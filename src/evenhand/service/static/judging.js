// A queue's verdicts: who gave each, the buttons that give and undo one, and how that went.
import { button, caption, el, fill, notice } from "./dom.js";
import { hasDraft } from "./drafts.js";
import { icon } from "./icons.js";
import { kbd } from "./keys.js";
import { Ledger } from "./ledger.js";
import { confirmed, toast } from "./states.js";
import { capital } from "./words.js";

const isMine = ({ steward, browser }) =>
  steward
    ? steward.toLowerCase() === localStorage.steward?.toLowerCase()
    : browser === localStorage.browser;

const giverOf = (given) => (isMine(given) ? "You" : (given.steward ?? "Someone else"));

/** Other people's verdicts on the item's present text. */
const colleagues = (item) => item.verdicts.filter((each) => each.current && !isMine(each));

const disagreed = ({ view }) => view.tags?.some(([tag]) => tag === "disagreement");

const spell = (judge, verdict) => judge.spelt?.(verdict) ?? judge.words(verdict)[0];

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
    if (await confirmed("Remove this verdict?", text)) undo(given.id);
  }
  return el(
    "div",
    { class: `notice given row tone-${given.current ? judge.words(given.verdict)[1] : "plain"}` },
    el(
      "span.grow",
      el("bdi", giver),
      given.current ? " judged this: " : " judged an earlier text: ",
      el("strong", spell(judge, given.verdict)),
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
    "div.stack.handling",
    trouble && notice("bad", el("strong", `${capital(trouble.mark)}. `), trouble.message),
    item.verdicts.map((given) => drawVerdict(given, judge, undo)),
    remarks.length > 0 && caption(remarks.join(" ")),
  );
}

/** After the page turns back by itself, a key that was meant for another item must not judge. */
const TURN_MILLISECONDS = 500;

export class Judging {
  #turned = -Infinity;
  #told;

  constructor(queue, judge) {
    Object.assign(this, { queue, judge });
    this.ledger = new Ledger((key, stored) => {
      this.undoButton.disabled = !this.ledger.last;
      queue.changed(key, stored);
    });
    this.outcome = el("p.last.clipped", { role: "status" });
    this.undoButton = button([icon("undo"), "Undo", kbd("u")], () => this.undo(), {
      class: "quiet",
      disabled: true,
    });
    this.buttons = judge.verdicts.map(({ key, name, tone }) =>
      // The second click of a double click would judge an item that nobody has read.
      button([name, kbd(key)], ({ detail }) => detail < 2 && this.give(key), {
        class: `verdict ${tone}`,
        "aria-keyshortcuts": key,
      }),
    );
  }

  get shortcuts() {
    return [
      ...this.judge.verdicts.map(({ key, name }) => ({
        keys: [key],
        name: `Verdict: ${name}`,
        run: () => this.give(key),
      })),
      { keys: ["u"], name: "Undo your last verdict", run: () => this.undo() },
    ];
  }

  async give(key) {
    const { queue } = this;
    const { item } = queue;
    if (performance.now() - this.#turned < TURN_MILLISECONDS) return;
    const verdict = item && queue.opened.verdict(key);
    if (!verdict) return;
    queue.step(1);
    await this.ledger.record(item, verdict).then(
      (stored) => this.#reportStored(stored),
      (trouble) => this.#reportRefused(item, trouble),
    );
  }

  /** Undo the item's verdict with this id, or else the latest that was given on this page. */
  async undo(item = this.ledger.last, id = null) {
    if (!item) return;
    const { queue } = this;
    const at = queue.feed.placeOf(item.key);
    const undone = this.ledger.undo(queue.feed.items[at] ?? item, id);
    if (at >= 0) queue.select(at);
    try {
      const stored = await undone;
      this.#report(item, "undone");
      if (at < 0) queue.restart([stored ?? item]);
    } catch (trouble) {
      this.#report(item, trouble.mark);
      if (queue.stepsPast(item) !== 0)
        this.#tell(item, `A verdict was not undone. ${trouble.message}`, { bad: true });
    }
  }

  #reportStored(item) {
    const [word] = this.judge.words(item.verdict);
    const others = colleagues(item);
    const agreeing = !disagreed(item) && others[0];
    this.#report(item, agreeing ? `${word}, like ${agreeing.steward ?? "someone else"}` : word);
    if (!disagreed(item)) return;
    const said = others.map(
      (each) => `${giverOf(each)} judged it: ${spell(this.judge, each.verdict)}.`,
    );
    this.#tell(item, `You disagree. ${said.join(" ")} Yours counts, as the newest.`);
  }

  /** A changed text is shown at once, unless the steward has gone further. */
  #reportRefused(item, trouble) {
    const { queue } = this;
    this.#report(item, trouble.mark);
    if (trouble.conflict && [0, 1].includes(queue.stepsPast(item))) {
      this.#turned = performance.now();
      queue.select(queue.feed.placeOf(item.key));
    } else this.#tell(item, `A verdict was not saved. ${trouble.message}`, { bad: true });
  }

  #titleOf(item) {
    return el("bdi", this.judge.row(item, [])[0] || "Untitled");
  }

  /** It takes the place of any earlier message about the item. */
  #report(item, text) {
    if (this.#told?.key === item.key) this.#told.dismiss();
    fill(this.outcome, el("strong", `${capital(text)}:`), " ", this.#titleOf(item));
  }

  /** A message about an item that the steward has left. */
  #tell(item, text, { bad = false } = {}) {
    const title = el("strong.clipped", this.#titleOf(item));
    const dismiss = toast([title, text], { bad, show: () => this.queue.show(item) });
    this.#told = { key: item.key, dismiss };
  }
}
