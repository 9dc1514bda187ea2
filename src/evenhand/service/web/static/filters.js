// A queue's search and filters. They live in the address, so that a link keeps them.
import { field, toggles } from "./choices.js";
import { button, caption, el, fill, number } from "./dom.js";
import { icon } from "./icons.js";
import { sourceNamed, watch } from "./overview.js";
import { capital, sourceLink } from "./words.js";

const NAMES = ["status", "search", "tag", "without", "since", "until"];
const WORDING = { tag: "", without: "Hiding ", since: "From ", until: "Until " };
const TYPING_MILLISECONDS = 200;

export class Filters {
  /** `onChange` is called after each change. What a steward hides stays hidden on their next visit. */
  constructor(source, query, onChange, signal) {
    Object.assign(this, { source, onChange, signal, memory: `without:${source.id}` });
    this.query = new URLSearchParams(
      query.size > 0
        ? [...query].filter(([name]) => NAMES.includes(name))
        : localStorage[this.memory],
    );
    this.search = el("input", {
      type: "search",
      placeholder: "Search",
      "aria-label": "Search the queue",
      maxlength: 200,
      oninput: () => this.#searchSoon(),
      onkeydown: (event) => event.key === "Enter" && this.search.blur(),
    });
    this.search.value = this.query.get("search") ?? "";
    this.statuses = el("div", { class: "statuses" });
    this.chips = el("div", { class: "row chips" });
    this.menu = el("div", {
      id: "filters",
      class: "filter-menu card",
      popover: true,
      onbeforetoggle: ({ newState }) => newState === "open" && this.#drawMenu(),
    });
    this.counts = Object.fromEntries(
      ["open", "judged", "closed"].map((status) => [status, el("span", { class: "count" })]),
    );
    this.node = el(
      "div",
      { class: "filters row" },
      this.statuses,
      el("div", { class: "search" }, icon("search"), this.search),
      button([icon("filter"), "Filter"], null, { popovertarget: "filters" }),
      this.menu,
      this.chips,
    );
    this.#drawStatuses();
    this.#drawChips();
    watch(() => {
      const { counts } = sourceNamed(source.id) ?? source;
      for (const [status, node] of Object.entries(this.counts))
        node.textContent = number(counts[status]);
    }, signal);
  }

  get status() {
    return this.query.get("status") ?? "open";
  }

  get narrowed() {
    return [...this.query.keys()].some((name) => name !== "status");
  }

  set(name, value) {
    if (value) this.query.set(name, value);
    else this.query.delete(name);
    this.#changed();
  }

  toggle(name, tag) {
    const wanted = !this.query.has(name, tag);
    for (const each of ["tag", "without"]) this.query.delete(each, tag);
    if (wanted) this.query.append(name, tag);
    this.#changed();
  }

  /** Drop every filter, and show the items that have this status. */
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

  #searchSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => this.signal.aborted || this.set("search", this.search.value.trim()),
      TYPING_MILLISECONDS,
    );
  }

  #changed() {
    localStorage[this.memory] = new URLSearchParams(
      [...this.query].filter(([name]) => name === "without"),
    );
    history.replaceState(history.state, "", sourceLink(this.source, "queue", this.query));
    this.#drawChips();
    this.onChange();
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
        const drop = () => (this.query.delete(name, value), this.#changed());
        return button([text, icon("close")], drop, {
          class: "tag chip",
          "aria-label": `Remove the filter: ${text}`,
        });
      });
    fill(this.chips, chips);
  }

  #drawMenu() {
    const { tags } = sourceNamed(this.source.id) ?? this.source;
    const counts = new Map();
    for (const status of this.status === "all" ? Object.keys(tags) : [this.status]) {
      for (const [tag, count] of Object.entries(tags[status] ?? {}))
        counts.set(tag, count + (counts.get(tag) ?? 0));
    }
    const rows = [...counts]
      .toSorted(([a], [b]) => a.localeCompare(b))
      .map(([tag, count]) => {
        let chosen = ["tag", "without"].find((name) => this.query.has(name, tag));
        const choose = (name) => (this.toggle(name ?? chosen, tag), (chosen = name));
        return el(
          "div",
          { class: "filter-row" },
          el("span", {}, tag, " ", el("span", { class: "count soft" }, number(count))),
          toggles(
            tag,
            [
              ["tag", "Only", "good"],
              ["without", "Hide", "plain"],
            ],
            chosen,
            choose,
            { clearable: true },
          ),
        );
      });
    const day = (name) =>
      el("input", {
        type: "date",
        value: this.query.get(name),
        onchange: ({ target }) => this.set(name, target.value),
      });
    const byAuthor = [...counts.keys()].some((tag) => tag.startsWith("author: "));
    fill(
      this.menu,
      el(
        "div",
        { class: "row" },
        el("h2", { class: "grow" }, "Filter"),
        button("Done", () => this.menu.hidePopover(), { class: "quiet" }),
      ),
      el("div", { class: "pair" }, field("From", day("since")), field("Until", day("until"))),
      rows.length > 0
        ? rows
        : caption("These items have no tags. Try a search, or another status."),
      byAuthor &&
        caption(
          "The shipped model ignores who wrote an edit. To trust a group, hide it here, where the choice stays in view.",
        ),
    );
  }
}
