// The queue: a ranked list, the chosen item's evidence, and the keys that judge it.
import { get } from "./api.js";
import { button, el, fill, notice, outsideLink } from "./dom.js";
import { drawBadge, drawItem } from "./evidence.js";
import { Feed, Ledger } from "./feed.js";
import { Filters } from "./filters.js";
import { icon } from "./icons.js";
import { editJudge } from "./judge-edits.js";
import { reviewJudge } from "./judge-reviews.js";
import { threadJudge } from "./judge-threads.js";
import { bindKeys, kbd } from "./keys.js";
import { overview, refreshSoon, sourceNamed, watch } from "./overview.js";
import { drawEmpty, drawEnd, drawHandling } from "./queue-states.js";
import { action, complain, copy, failed, loading } from "./states.js";
import { capital, sourceLink } from "./words.js";

/**
 * A judge is one kind's part of the page:
 * - `verdicts`: each {key, name, tone}, which `open(item).verdict(key)` turns into a request's body;
 * - `open(item)`: also gives the `view` to draw, and any `controls` to put under it;
 * - `words(verdict)`: a verdict as [text, tone]; `row(item, tags)`: a row's two lines;
 * - `shortcuts`, if it has any of its own.
 */
const JUDGES = { edits: editJudge, threads: threadJudge, reviews: reviewJudge };
const FETCH_AHEAD = 20;
const ONE_PANE = matchMedia("(max-width: 860px)");

export async function queuePage({ source, query, signal }) {
  const queue = new Queue(source, await JUDGES[source.kind](source), query, signal);
  const linked = query.get("item");
  await queue.restart(
    linked &&
      [await get(`/api/items/${encodeURIComponent(linked)}`)].filter(
        (item) => item.source === source.id,
      ),
  );
  return queue.node;
}

class Queue {
  rows = new Map();

  constructor(source, judge, query, signal) {
    Object.assign(this, { source, judge });
    this.filters = new Filters(source, query, () => this.restart(), signal);
    this.ledger = new Ledger((item) => this.changed(item));
    this.list = el("ol", { class: "rows" });
    this.tail = el("div", { class: "tail" });
    this.news = el("div", { class: "news" });
    this.detail = el("div", {
      class: "detail",
      tabindex: 0,
      role: "region",
      "aria-label": "The chosen item",
    });
    this.last = el("p", { class: "last", role: "status" });
    this.undoButton = button([icon("undo"), "Undo", kbd("u")], () => this.undo(), {
      class: "quiet",
      disabled: true,
    });
    this.verdictButtons = judge.verdicts.map(({ key, name, tone }) =>
      // The second click of a double click would judge an item that nobody has read.
      button([name, kbd(key)], ({ detail }) => detail < 2 && this.give(key), {
        class: `verdict ${tone}`,
        "aria-keyshortcuts": key,
      }),
    );
    this.panes = el(
      "div",
      { class: "panes" },
      el("div", { class: "ranked" }, this.news, this.list, this.tail),
      el(
        "div",
        { class: "reader" },
        this.drawTools(),
        this.detail,
        el("div", { class: "verdicts" }, this.verdictButtons),
      ),
    );
    this.blank = el("div", { class: "blank" });
    this.node = el(
      "div",
      { class: `queue of-${source.kind}` },
      this.filters.node,
      this.panes,
      this.blank,
    );
    this.nearEnd = new IntersectionObserver(
      ([{ isIntersecting }]) => isIntersecting && this.fetchMore(),
    );
    this.nearEnd.observe(this.tail);
    signal.addEventListener("abort", () => this.nearEnd.disconnect());
    addEventListener("popstate", () => this.read(false), { signal });
    watch(() => this.noticeNews(), signal);
    if (!signal.aborted) bindKeys(this.shortcuts(), signal);
  }

  get item() {
    return this.feed.items[this.at];
  }

  shortcuts() {
    return [
      { keys: ["j", "ArrowDown"], name: "Next item", run: () => this.step(1), repeats: true },
      { keys: ["k", "ArrowUp"], name: "Previous item", run: () => this.step(-1), repeats: true },
      ...this.judge.verdicts.map(({ key, name }) => ({
        keys: [key],
        name: `Verdict: ${name}`,
        run: () => this.give(key),
      })),
      { keys: ["u"], name: "Undo the last verdict", run: () => this.undo() },
      {
        keys: ["PageDown"],
        name: "Read further down the item",
        run: () => this.scroll(1),
        repeats: true,
      },
      {
        keys: ["PageUp"],
        name: "Read further up the item",
        run: () => this.scroll(-1),
        repeats: true,
      },
      ...(this.judge.shortcuts ?? []),
      { keys: ["r"], name: "Show the queue afresh", run: () => this.restart() },
      {
        keys: ["o"],
        name: "Open the item on its site",
        run: () => this.site.querySelector("a")?.click(),
      },
      { keys: ["/"], name: "Search", run: () => this.filters.search.select() },
    ];
  }

  scroll(by) {
    this.detail.scrollBy(0, 0.8 * by * this.detail.clientHeight);
  }

  drawTools() {
    const tool = (picture, name) => [icon(picture), el("span", { class: "unseen" }, name)];
    const link = () =>
      new URL(sourceLink(this.source, "queue", { item: this.item.key }), location).href;
    this.site = el("span");
    this.place = el("span", { class: "caption place" });
    this.linkButton = action(tool("link", "Copy a link to this item"), () => copy(link(), "link"), {
      class: "quiet",
      title: "Copy a link",
    });
    return el(
      "div",
      { class: "tools" },
      button([icon("back"), "Queue"], () => history.back(), { class: "quiet to-list" }),
      button(tool("up", "Previous item"), () => this.step(-1), {
        class: "quiet",
        title: "Previous (K)",
      }),
      button(tool("down", "Next item"), () => this.step(1), { class: "quiet", title: "Next (J)" }),
      this.place,
      this.last,
      this.undoButton,
      this.linkButton,
      this.site,
    );
  }

  /** Load the list afresh, with the items of a link before it. */
  async restart(first) {
    const feed = (this.feed = new Feed(this.source, this.filters.query));
    this.seen = this.fingerprint();
    this.at = -1;
    this.rows.clear();
    fill(this.list);
    fill(this.news);
    this.showBlank(loading("the queue"));
    this.append(feed.add(first || []));
    try {
      await feed.more((items) => feed === this.feed && this.append(items));
    } catch (error) {
      const clear =
        this.filters.narrowed && button("Clear the filters", () => this.filters.reset("open"));
      if (feed === this.feed) this.showBlank(failed(error, () => this.restart(), clear));
      return;
    }
    if (feed !== this.feed) return;
    this.showBlank(feed.items.length === 0 && drawEmpty(this.source, this.filters));
    this.select(0);
    if (first?.length > 0) this.read(true);
  }

  showBlank(content) {
    fill(this.blank, content);
    this.panes.hidden = Boolean(content);
    this.blank.hidden = !content;
    if (content) this.read(false);
  }

  /** Changes when the source gains items or is scored again, but not with a verdict. */
  fingerprint() {
    const { counts, model } = sourceNamed(this.source.id) ?? this.source;
    const rescoring = overview.jobs.some(
      ({ name, source }) => name === "rescore" && source === this.source.id,
    );
    return [counts.open + counts.judged, counts.closed, model, rescoring].join();
  }

  /** The list never moves under a steward's hands. */
  noticeNews() {
    if (!this.feed || this.seen === this.fingerprint()) return;
    if (this.feed.items.length === 0) this.restart();
    else if (!this.news.firstChild)
      fill(
        this.news,
        button("The queue has changed. Show it afresh", () => this.restart()),
      );
  }

  append(items) {
    for (const item of items) {
      const at = this.rows.size;
      const row = button(this.drawRow(item), () => (this.select(at), this.read(true)), {
        class: "item-row",
        tabindex: -1,
      });
      this.rows.set(item.key, row);
      this.list.append(el("li", {}, row));
    }
    fill(
      this.tail,
      !this.feed.ended && button("Show more", () => this.fetchMore(), { class: "quiet" }),
    );
  }

  drawRow(item) {
    const [title, gist] = this.judge.row(item, this.filters.query.getAll("tag"));
    const [verdict, tone] = item.verdict ? this.judge.words(item.verdict) : [];
    return [
      drawBadge(item.view),
      el("span", { class: "row-title" }, el("bdi", {}, title || "Untitled")),
      verdict
        ? el("span", { class: `row-mark ink-${tone}` }, icon("check"), verdict)
        : el("span", { class: "row-mark soft" }, item.closed !== item.view.badge && item.closed),
      el("span", { class: "row-gist" }, el("bdi", {}, gist)),
    ];
  }

  async fetchMore() {
    const { feed } = this;
    if (feed.ended || this.panes.hidden) return;
    try {
      await feed.more((items) => feed === this.feed && this.append(items));
    } catch (error) {
      if (feed === this.feed)
        fill(
          this.tail,
          notice("bad", error.message),
          button("Try again", () => this.fetchMore()),
        );
    }
  }

  async step(by) {
    const { feed, at } = this;
    if (at < 0) return;
    if (at + by >= feed.items.length) await this.fetchMore();
    if (feed === this.feed && at === this.at)
      this.select(Math.max(0, Math.min(at + by, feed.items.length)));
  }

  /** One past the last item is the end of the queue. */
  select(at) {
    const { items } = this.feed;
    const hadFocus = this.list.contains(document.activeElement);
    const was = this.list.querySelector("[aria-current]");
    if (was) Object.assign(was, { ariaCurrent: null, tabIndex: -1 });
    this.at = at;
    const row = this.rows.get((this.item ?? items.at(-1))?.key);
    if (row) Object.assign(row, { ariaCurrent: String(Boolean(this.item)), tabIndex: 0 });
    row?.scrollIntoView({ block: "nearest" });
    if (hadFocus) row?.focus();
    this.drawDetail();
    this.detail.scrollTop = 0;
    if (items.length - at < FETCH_AHEAD) this.fetchMore();
  }

  drawDetail() {
    const { item, feed } = this;
    const hadFocus = this.detail.contains(document.activeElement);
    this.opened = item && this.judge.open(item);
    for (const each of [...this.verdictButtons, this.linkButton]) each.disabled = !item;
    this.place.textContent = item
      ? `${this.at + 1} of ${feed.items.length}${feed.ended ? "" : "+"}`
      : "";
    fill(
      this.site,
      outsideLink(
        item?.view.url,
        [icon("outside"), el("span", { class: "wordy" }, "Open on the site"), kbd("o")],
        { class: "button quiet", "aria-label": "Open on the site" },
      ),
    );
    fill(
      this.detail,
      item
        ? [
            drawHandling(item, this.judge, () => this.undo(item)),
            drawItem(this.opened.view, {
              heading: "h2",
              onTag: (tag) => this.filters.toggle("tag", tag),
            }),
            this.opened.controls,
          ]
        : drawEnd(this.source, feed, () => this.restart()),
    );
    if (hadFocus) this.detail.focus();
  }

  /** On a phone, the item covers the list, and the browser's Back returns to the list. */
  read(reading) {
    if (reading && !ONE_PANE.matches) return;
    if (reading) history.pushState(null, "");
    this.node.classList.toggle("reading", reading);
    if (reading) this.detail.focus();
    else if (ONE_PANE.matches) this.list.querySelector("[aria-current]")?.focus();
  }

  changed(item) {
    // A list that was loaded since the verdict holds its own copy of the item.
    const shown = this.feed.items.find(({ key }) => key === item.key);
    if (shown)
      fill(
        this.rows.get(item.key),
        this.drawRow(Object.assign(shown, { verdict: item.verdict, status: item.status })),
      );
    if (shown && shown === this.item) this.drawDetail();
    this.undoButton.disabled = !this.ledger.last;
  }

  report(item, text) {
    fill(
      this.last,
      el("strong", {}, capital(text)),
      " ",
      el("bdi", {}, this.judge.row(item, [])[0]),
    );
  }

  give(key) {
    const { item } = this;
    const verdict = item && this.opened.verdict(key);
    if (!verdict) return;
    this.step(1);
    this.report(item, `${this.judge.words(verdict)[0]}:`);
    this.ledger.record(item, verdict).then(
      () => refreshSoon(),
      (error) => {
        this.report(item, "not saved:");
        complain(
          new Error(`A verdict was not saved, and its item is unmarked again. ${error.message}`),
        );
      },
    );
  }

  async undo(item = this.ledger.last) {
    if (!item) return;
    const at = this.feed.items.findIndex(({ key }) => key === item.key);
    if (at >= 0) this.select(at);
    this.report(item, "undone:");
    try {
      await this.ledger.undo(item);
    } catch (error) {
      this.report(item, "not undone:");
      return complain(error);
    }
    refreshSoon();
    if (at < 0) this.restart([item]);
  }
}
