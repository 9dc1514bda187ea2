// A queue's buttons for verdicts and undoing, and what the steward is told of each outcome.
import { button, el, fill } from "./dom.js";
import { colleagues, disagreed, giverOf, spell } from "./handling.js";
import { icon } from "./icons.js";
import { kbd } from "./keys.js";
import { Ledger } from "./ledger.js";
import { toast } from "./states.js";
import { capital } from "./words.js";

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
    this.outcome = el("p", { class: "last", role: "status" });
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
    return el("bdi", {}, this.judge.row(item, [])[0] || "Untitled");
  }

  /** It takes the place of any earlier message about the item. */
  #report(item, text) {
    if (this.#told?.key === item.key) this.#told.dismiss();
    fill(this.outcome, el("strong", {}, `${capital(text)}:`), " ", this.#titleOf(item));
  }

  /** A message about an item that the steward has left. */
  #tell(item, text, { bad = false } = {}) {
    const title = el("strong", {}, this.#titleOf(item));
    const dismiss = toast([title, text], { bad, show: () => this.queue.show(item) });
    this.#told = { key: item.key, dismiss };
  }
}
