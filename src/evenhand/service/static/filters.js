// A queue's search and filters. They live in the address, so that a link keeps them.
import { button, caption, el, field, fill, number, toggles } from "./dom.js";
import { Counts, tally } from "./feed.js";
import { icon, searchBox } from "./icons.js";
import { kindOf } from "./kinds.js";
import { sourceNamed, watch } from "./overview.js";
import { capital, sourceLink } from "./words.js";

const NAMES = ["status", "search", "tag", "without", "since", "until"];
const WORDING = { tag: "", without: "Hiding ", since: "From ", until: "Until " };
const CHOICES = [
  ["tag", "Only", "good"],
  ["without", "Hide", "plain"],
];

export class Filters {
  #tagCounts = new Map();

  /** `onChange` is called after each change. What a steward hides stays hidden, by any way in. */
  constructor(source, query, onChange, signal) {
    Object.assign(this, { source, onChange, memory: `without:${source.id}` });
    this.query = new URLSearchParams([...query].filter(([name]) => NAMES.includes(name)));
    this.#hideRemembered();
    this.counted = new Counts(source);
    const box = searchBox(
      {
        placeholder: "Search",
        "aria-label": "Search the queue",
        onkeydown: (event) => event.key === "Enter" && this.search.blur(),
      },
      () => signal.aborted || this.set("search", this.search.value.trim()),
    );
    this.search = box.input;
    this.search.value = this.query.get("search") ?? "";
    this.statuses = el("div.statuses");
    this.chips = el("div.row.chips");
    this.menu = el("div", {
      id: "filters",
      class: "filter-menu card",
      popover: true,
      onbeforetoggle: ({ newState }) => newState === "open" && this.#drawMenu(),
    });
    this.counts = Object.fromEntries(
      ["open", "judged", "closed"].map((status) => [status, el("span.count")]),
    );
    this.node = el(
      "div.filters.row",
      this.statuses,
      box.node,
      button([icon("filter"), "Filter"], null, { popovertarget: "filters" }),
      this.menu,
      this.chips,
    );
    this.#drawStatuses();
    this.#drawChips();
    watch(() => this.#count(), signal);
  }

  get status() {
    return this.query.get("status") ?? "open";
  }

  /** Whether there is anything for `reset` to drop. */
  get narrowed() {
    const remembered = this.#remembered;
    return [...this.query].some(
      ([name, value]) => name !== "status" && !remembered.has(name, value),
    );
  }

  get hiding() {
    return this.query.has("without");
  }

  set(name, value) {
    if (value) this.query.set(name, value);
    else this.query.delete(name);
    this.#changed();
  }

  /** Show only this tag, or stop doing so. */
  toggleOnly(tag) {
    if (this.query.has("tag", tag)) this.query.delete("tag", tag);
    else this.query.append("tag", tag);
    this.#changed();
  }

  stopHiding() {
    localStorage.removeItem(this.memory);
    this.set("without", null);
  }

  /** Drop every filter but what this steward hides, and show the items that have this status. */
  reset(status) {
    this.query = new URLSearchParams({ status });
    this.search.value = "";
    this.#drawStatuses();
    this.#changed();
  }

  /** Keep the filters, and apply them to every status. */
  widen() {
    this.set("status", "all");
    this.#drawStatuses();
  }

  get #remembered() {
    return new URLSearchParams(localStorage[this.memory]);
  }

  /** A tag that is asked for by name is shown for as long as it is. */
  #hideRemembered() {
    for (const tag of this.#remembered.getAll("without")) {
      this.query.delete("without", tag);
      if (!this.query.has("tag", tag)) this.query.append("without", tag);
    }
  }

  /** The steward's own choice for a tag: "tag", "without" or null. Only this is remembered. */
  #choose(tag, name) {
    const remembered = this.#remembered;
    for (const each of ["tag", "without"]) this.query.delete(each, tag);
    remembered.delete("without", tag);
    if (name) this.query.append(name, tag);
    if (name === "without") remembered.append(name, tag);
    localStorage[this.memory] = remembered;
    this.#changed();
  }

  #changed() {
    this.#hideRemembered();
    history.replaceState(history.state, "", sourceLink(this.source, "queue", this.query));
    this.#drawChips();
    this.onChange();
    this.#count();
  }

  async #count() {
    await this.counted.update(this.query);
    const { counts, tags = {} } = this.counted.found ?? {};
    for (const [status, node] of Object.entries(this.counts))
      fill(node, counts && number(counts[status]));
    const shown = tally(tags, this.status);
    for (const [tag, node] of this.#tagCounts)
      fill(node, counts && !this.query.has("without", tag) && number(shown.get(tag) ?? 0));
  }

  #drawStatuses() {
    const options = ["open", "judged", "closed", "all"].map((status) => [
      status,
      [status === "open" ? "Waiting" : capital(status), " ", this.counts[status]],
    ]);
    fill(
      this.statuses,
      toggles("Status", options, this.status, (status) => this.set("status", status)),
    );
  }

  #drawChips() {
    const chips = [...this.query]
      .filter(([name]) => name in WORDING)
      .map(([name, value]) => {
        const text = WORDING[name] + value;
        const drop = () =>
          name === "without"
            ? this.#choose(value, null)
            : (this.query.delete(name, value), this.#changed());
        return button([text, icon("close")], drop, {
          class: "tag chip",
          "aria-label": `Remove the filter: ${text}`,
        });
      });
    fill(this.chips, chips);
  }

  #drawMenu() {
    const { tags } = sourceNamed(this.source.id) ?? this.source;
    const names = [...tally(tags, this.status).keys()].toSorted((a, b) => a.localeCompare(b));
    this.#tagCounts = new Map(names.map((tag) => [tag, el("span.count.soft")]));
    this.#count();
    const rows = [...this.#tagCounts].map(([tag, count]) => {
      const chosen = ["tag", "without"].find((name) => this.query.has(name, tag));
      const choice = toggles(tag, CHOICES, chosen, (name) => this.#choose(tag, name), {
        clearable: true,
      });
      return el("div.spread.filter-row", el("span", tag, " ", count), choice);
    });
    const day = (name) =>
      el("input", {
        type: "date",
        value: this.query.get(name),
        onchange: ({ target }) => this.set(name, target.value),
      });
    const advice = kindOf(this.source).filterAdvice?.(names);
    fill(
      this.menu,
      el(
        "div.row",
        el("h2.grow", "Filter"),
        button("Done", () => this.menu.hidePopover(), { class: "quiet" }),
      ),
      el("div.pair", field("From", day("since")), field("Until", day("until"))),
      rows.length > 0
        ? rows
        : caption("These items have no tags. Try a search, or another status."),
      advice && caption(advice),
    );
  }
}
