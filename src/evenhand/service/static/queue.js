// The queue: a ranked list, the chosen item's evidence, and the keys that judge it.
import { get } from "./api.js";
import { button, el, fill, notice, outsideLink } from "./dom.js";
import { drawBadge, drawItem } from "./evidence.js";
import { Feed } from "./feed.js";
import { Filters } from "./filters.js";
import { icon } from "./icons.js";
import { Judging, drawHandling, drawMark } from "./judging.js";
import { bindKeys, kbd } from "./keys.js";
import { judgeOf } from "./kinds.js";
import { overview, refreshSoon, sourceNamed, watch } from "./overview.js";
import { privateMark, privateNote } from "./private.js";
import { drawEmpty, drawEnd } from "./queue-states.js";
import { action, copy, failed, loading, toast } from "./states.js";
import { sourceApi, sourceLink, total } from "./words.js";

const FETCH_AHEAD = 20;
const NO_SUCH_ITEM = [400, 404];
const ONE_PANE = matchMedia("(max-width: 860px)");

export async function queuePage({ source, query, signal }) {
  const queue = new Queue(source, await judgeOf(source), query, signal);
  const linked = [
    ...query.getAll("item").map((key) => `/api/items/${encodeURIComponent(key)}`),
    ...query.getAll("id").map((id) => sourceApi(source, `/items/${encodeURIComponent(id)}`)),
  ];
  await queue.restart((await Promise.all(linked.map((url) => linkedItems(source, url)))).flat());
  return queue.node;
}

/** An item of a link, or none if the link is cut short or out of date. */
async function linkedItems(source, url) {
  const item = await get(url).catch((error) => {
    if (!NO_SUCH_ITEM.includes(error.status)) throw error;
  });
  if (item?.source === source.id) return [item];
  toast("The link's item is not in this queue. Ask for the link again.", { bad: true });
  return [];
}

class Queue {
  rows = new Map();

  constructor(source, judge, query, signal) {
    Object.assign(this, { source, judge, signal });
    this.filters = new Filters(source, query, () => this.restart(), signal);
    this.judging = new Judging(this, judge);
    this.ledger = this.judging.ledger;
    this.list = el("ol.rows");
    this.tail = el("div.tail");
    this.news = el("div.news");
    this.detail = el("div.detail", {
      tabindex: 0,
      role: "region",
      "aria-label": "The chosen item",
    });
    this.panes = el(
      "div.panes",
      el("div.ranked", this.news, this.list, this.tail),
      el("div.reader", this.drawTools(), this.detail, el("div.verdicts.row", this.judging.buttons)),
    );
    this.blank = el("div");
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
    addEventListener("draft", () => this.item && this.redrawRow(this.item), { signal });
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
      ...this.judging.shortcuts,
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

  linkTo({ key }) {
    return sourceLink(this.source, "queue", { item: key });
  }

  drawTools() {
    const tool = (picture, name) => [icon(picture), el("span.unseen", name)];
    const link = () => new URL(this.linkTo(this.item), location).href;
    this.site = el("span");
    this.tool = el("span.tool");
    this.place = el("span.caption.place");
    this.linkButton = action(tool("link", "Copy a link to this item"), () => copy(link(), "link"), {
      class: "quiet",
      title: "Copy a link",
    });
    return el(
      "div.tools",
      button([icon("back"), "Queue"], () => history.back(), { class: "quiet to-list" }),
      button(tool("up", "Previous item"), () => this.step(-1), {
        class: "quiet",
        title: "Previous (K)",
      }),
      button(tool("down", "Next item"), () => this.step(1), { class: "quiet", title: "Next (J)" }),
      this.place,
      this.tool,
      this.judging.outcome,
      this.judging.undoButton,
      this.linkButton,
      this.site,
    );
  }

  /** Load the list afresh, with the items of a link before it. */
  async restart(first) {
    const feed = (this.feed = new Feed(this.source, this.filters.query));
    this.closedHere = 0;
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

  /** Changes when the source gains or closes items, or is scored again, but not with a verdict. */
  fingerprint() {
    const { counts, model } = sourceNamed(this.source.id) ?? this.source;
    const rescoring = overview.jobs.some(
      ({ name, source }) => name === "rescore" && source === this.source.id,
    );
    return [total(counts), counts.closed - this.closedHere, model, rescoring].join();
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
      this.list.append(el("li", row));
    }
    fill(
      this.tail,
      !this.feed.ended && button("Show more", () => this.fetchMore(), { class: "quiet" }),
    );
  }

  drawRow(item) {
    const [title, gist] = this.judge.row(item, this.filters.query.getAll("tag"));
    return [
      drawBadge(item.view),
      el("span.row-title.clipped", item.private && privateMark(), el("bdi", title || "Untitled")),
      drawMark(item, this.judge, this.ledger),
      el("span.row-gist.clipped", el("bdi", gist)),
    ];
  }

  redrawRow(item) {
    fill(this.rows.get(item.key), this.drawRow(item));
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
    const { feed } = this;
    const item = this.ledger.asUndone(this.item);
    const redraw = () => this.drawDetail();
    const reload = async () => this.changed(item.key, await get(`/api/items/${item.key}`));
    const undo = (id) => this.judging.undo(item, id);
    const hadFocus = this.detail.contains(document.activeElement);
    this.opened = item && this.judge.open(item, { redraw, reload });
    fill(this.tool, this.opened?.tool);
    for (const each of [...this.judging.buttons, this.linkButton]) each.disabled = !item;
    this.place.textContent = item
      ? `${this.at + 1} of ${feed.items.length}${feed.ended ? "" : "+"}`
      : "";
    fill(
      this.site,
      outsideLink(
        item?.view.url,
        [icon("outside"), el("span.wordy", "Open on the site"), kbd("o")],
        { class: "button quiet", "aria-label": "Open on the site" },
      ),
    );
    fill(
      this.detail,
      item
        ? [
            item.private && privateNote(),
            drawHandling(item, this.judge, this.ledger.troubleOf(item), undo),
            drawItem(this.opened.view ?? item.view, {
              heading: "h2",
              onTag: (tag) => this.filters.toggleOnly(tag),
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

  /** The item stays where it stands in the list, whatever its new rank and status. */
  changed(key, stored) {
    const at = this.feed.placeOf(key);
    if (stored) refreshSoon();
    if (at < 0) return;
    if (stored) {
      this.closedHere += (stored.status === "closed") - (this.feed.items[at].status === "closed");
      this.feed.items[at] = stored;
    }
    this.redrawRow(this.feed.items[at]);
    if (at === this.at && !this.ledger.isSaving(this.item)) this.drawDetail();
  }

  /** How far the steward has gone past an item, or null if this list does not show it. */
  stepsPast({ key }) {
    const at = this.feed.placeOf(key);
    return at < 0 || this.signal.aborted ? null : this.at - at;
  }

  /** Go to an item, also from another list or page. */
  show(item) {
    if (this.stepsPast(item) === null) return location.assign(this.linkTo(item));
    this.select(this.feed.placeOf(item.key));
    if (!this.node.classList.contains("reading")) this.read(true);
  }
}
