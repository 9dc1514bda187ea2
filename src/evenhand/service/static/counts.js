// How many of a source's items have each status and tag, under a queue's filters.
import { get } from "./api.js";
import { sourceNamed } from "./overview.js";
import { sourceApi } from "./words.js";

/** How many items of this status, or of "all", have each tag. */
export function tally(tags, status) {
  const counts = new Map();
  for (const each of status === "all" ? Object.keys(tags) : [status]) {
    for (const [tag, count] of Object.entries(tags[each] ?? {}))
      counts.set(tag, count + (counts.get(tag) ?? 0));
  }
  return counts;
}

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
