// The verdicts given on one page. They are sent behind the scenes, and count once they are stored.
import { CONFLICT, get, post, remove } from "./api.js";
import { labelDraft } from "./drafts.js";

// Browsers keep crypto.randomUUID from pages that come over plain HTTP from another machine.
localStorage.browser ??= crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Who is judging: the name in the sidebar or, without one, this browser. */
const signature = () => ({
  ...(localStorage.steward && { steward: localStorage.steward }),
  browser: localStorage.browser,
});

// Requests go out one at a time, so that neither an undo nor a new list can overtake a verdict.
let outbox = Promise.resolve();
let unsent = 0;

addEventListener("beforeunload", (event) => unsent > 0 && event.preventDefault());

export const allSent = () => outbox;

function send(work) {
  unsent++;
  const sent = outbox.then(work).finally(() => unsent--);
  outbox = sent.catch(() => {});
  return sent;
}

const verdictUrl = ({ key, version }, query) =>
  `/api/items/${key}/verdict?${new URLSearchParams({ version, ...query })}`;

export class Ledger {
  #given = [];
  #unsent = [];
  #troubles = new Map();
  #undoing = new Map();

  /** `onChange(key, stored)` hears of each change, and of the item if the service has sent it. */
  constructor(onChange) {
    this.onChange = onChange;
  }

  /** The item of the latest verdict that can be undone. */
  get last() {
    return this.#given.at(-1)?.item;
  }

  isSaving({ key }) {
    return this.#unsent.includes(key);
  }

  /** While its undo is on the way, the item as it was before the verdict. */
  asUndone(item) {
    return this.#undoing.get(item?.key) ?? item;
  }

  /** Why the item's last verdict or undo failed: an error with a `mark`, and maybe a `conflict`. */
  troubleOf({ key }) {
    return this.#troubles.get(key);
  }

  /** Resolves to the item as it is stored, or throws its trouble. */
  record(item, verdict) {
    const [url, draft] = [verdictUrl(item, signature()), labelDraft(item)];
    const entry = { item, labels: draft.value };
    this.#given.push(entry);
    return this.#change(item, "not saved", async () => {
      try {
        const stored = await post(url, verdict);
        entry.id = stored.verdicts[0].id;
        if (this.#given.includes(entry)) draft.saved(entry.labels);
        return stored;
      } catch (error) {
        this.#forget(entry);
        if (error.status === CONFLICT)
          error.message = "Its text changed after you opened it. Read it again, then judge it.";
        throw error;
      }
    });
  }

  /** Undo the verdict with this id, or else the latest that was given here. */
  undo(item, id) {
    const entry = id ? this.#given.find((each) => each.id === id) : this.#given.at(-1);
    this.#forget(entry);
    if (entry) this.#undoing.set(item.key, entry.item);
    // The labels that went into it are a draft again.
    if (entry?.labels && !labelDraft(item).value) labelDraft(entry.item).keep(entry.labels);
    return this.#change(item, "not undone", async () => {
      const verdict = id ?? entry.id;
      try {
        // A verdict that never arrived leaves nothing to undo.
        return verdict ? await remove(verdictUrl(item, { verdict })) : null;
      } catch (error) {
        if (error.status === CONFLICT)
          error.message =
            "The text or the verdict had changed since you saw it. This is how it stands.";
        else if (entry) {
          this.#given.push(entry);
          labelDraft(entry.item).saved(entry.labels);
        }
        throw error;
      } finally {
        this.#undoing.delete(item.key);
      }
    });
  }

  #forget(entry) {
    this.#given = this.#given.filter((each) => each !== entry);
  }

  async #change({ key }, mark, work) {
    let stored;
    this.#unsent.push(key);
    this.onChange(key);
    try {
      stored = await send(work);
      if (stored) this.#troubles.delete(key);
      return stored;
    } catch (error) {
      const conflict = error.status === CONFLICT;
      // Without the new text, the old one stays, and a verdict on it is refused again.
      if (conflict) stored = await get(`/api/items/${key}`).catch(() => null);
      this.#troubles.set(key, Object.assign(error, { mark, conflict }));
      throw error;
    } finally {
      this.#unsent.splice(this.#unsent.indexOf(key), 1);
      this.onChange(key, stored);
    }
  }
}
