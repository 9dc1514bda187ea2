// What the page holds of a queue under its filters: the items, and their counts.
import { get } from "./api.js";
import { allSent } from "./ledger.js";
import { sourceNamed } from "./overview.js";
import { sourceApi } from "./words.js";

/** The items, fetched a page at a time. */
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

/** How many items of this status, or of "all", have each tag. */
export function tally(tags, status) {
  const counts = new Map();
  for (const each of status === "all" ? Object.keys(tags) : [status]) {
    for (const [tag, count] of Object.entries(tags[each] ?? {}))
      counts.set(tag, count + (counts.get(tag) ?? 0));
  }
  return counts;
}

/** How many items have each status and tag. */
export class Counts {
  /** {counts, tags}, or null while they are not known. */
  found = null;
  #asked;

  constructor(source) {
    this.source = source;
  }

  /** The service is asked only under filters, and only if they or the source have changed. */
  async update(query) {
    const { counts, tags } = sourceNamed(this.source.id) ?? this.source;
    const filters = new URLSearchParams([...query].filter(([name]) => name !== "status"));
    const asked = JSON.stringify([String(filters), counts, tags]);
    if (asked === this.#asked) return;
    this.#asked = asked;
    // The list says why a request failed. Until one works, no count is better than a wrong one.
    const found =
      filters.size > 0
        ? await get(sourceApi(this.source, `/counts?${filters}`)).catch(() => null)
        : { counts, tags };
    if (asked !== this.#asked) return;
    this.found = found;
    if (!found) this.#asked = null;
  }
}
