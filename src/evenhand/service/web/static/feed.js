// A queue's items as the page holds them. A verdict counts at once, and is sent behind the scenes.
import { get, post, remove } from "./api.js";
import { sourceApi } from "./words.js";

/** Requests go out one at a time, so that an undo can never overtake its verdict. */
let outbox = Promise.resolve();
let unsent = 0;

addEventListener("beforeunload", (event) => unsent > 0 && event.preventDefault());

function send(work) {
  unsent++;
  const sent = outbox.then(work).finally(() => unsent--);
  outbox = sent.catch(() => {});
  return sent;
}

export class Feed {
  items = [];
  #keys = new Set();
  #after = "-1";
  #fetching = null;

  constructor(source, filters) {
    this.url = sourceApi(source, `/queue?${filters}`);
  }

  get ended() {
    return this.#after === null;
  }

  /** Those of `items` that are new, which now stand at the end. */
  add(items) {
    const fresh = items.filter(({ key }) => !this.#keys.has(key));
    for (const { key } of fresh) this.#keys.add(key);
    this.items.push(...fresh);
    return fresh;
  }

  /** Fetch the next page, unless that is under way, and hand its new items to `onItems`. */
  more(onItems) {
    this.#fetching ??= outbox
      .then(() => get(`${this.url}&after=${this.#after}`))
      .then((page) => {
        this.#after = page.next;
        onItems(this.add(page.items));
      })
      .finally(() => (this.#fetching = null));
    return this.#fetching;
  }
}

/** The verdicts given on one page, latest last. `onChange(item)` hears of each change. */
export class Ledger {
  #given = [];

  constructor(onChange) {
    this.onChange = onChange;
  }

  get last() {
    return this.#given.at(-1)?.item;
  }

  #set(item, { verdict, status }) {
    Object.assign(item, { verdict, status });
    this.onChange(item);
  }

  /** If the service does not take it, the item is put back as it was, and this throws. */
  async record(item, verdict) {
    const entry = { item, before: { verdict: item.verdict, status: item.status } };
    this.#given.push(entry);
    this.#set(item, { verdict, status: item.closed ? "closed" : "judged" });
    const query = new URLSearchParams(
      localStorage.steward ? { steward: localStorage.steward } : {},
    );
    try {
      await send(() =>
        post(`/api/items/${item.key}/verdict?${query}`, verdict).catch((error) => {
          entry.lost = true;
          throw error;
        }),
      );
    } catch (error) {
      this.#given = this.#given.filter((each) => each !== entry);
      if (item.verdict === verdict) this.#set(item, entry.before);
      throw error;
    }
  }

  /** Undo the item's latest verdict, whether it was given here or earlier. */
  async undo(item) {
    const entry = this.#given.findLast((each) => each.item === item);
    const before = { verdict: item.verdict, status: item.status };
    const guess = entry?.before ?? { verdict: null, status: item.closed ? "closed" : "open" };
    this.#given = this.#given.filter((each) => each !== entry);
    this.#set(item, guess);
    try {
      // If the verdict never arrived, deleting the latest would take an older one.
      const stored = await send(() =>
        entry?.lost ? null : remove(`/api/items/${item.key}/verdict`),
      );
      if (stored && !entry && item.verdict === null) this.#set(item, stored);
    } catch (error) {
      if (entry) this.#given.push(entry);
      this.#set(item, before);
      throw error;
    }
  }
}
