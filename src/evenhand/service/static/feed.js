// A queue's items as the page holds them, fetched a page at a time.
import { get } from "./api.js";
import { allSent } from "./outbox.js";
import { sourceApi } from "./words.js";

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

  placeOf(key) {
    return this.items.findIndex((item) => item.key === key);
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
    this.#fetching ??= allSent()
      .then(() => get(`${this.url}&after=${this.#after}`))
      .then((page) => {
        this.#after = page.next;
        onItems(this.add(page.items));
      })
      .finally(() => (this.#fetching = null));
    return this.#fetching;
  }
}
