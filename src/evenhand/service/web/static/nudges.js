// A thread's nudge, to edit, then approve or copy.
import { get, post } from "./api.js";
import { caption, el, fill, notice, outsideLink } from "./dom.js";
import { action, copy, load } from "./states.js";
import { spoken } from "./words.js";

const POLL_MILLISECONDS = 1000;
const ON_ITS_WAY = "Approved. The bot rereads the thread, then posts it.";
const OUTCOMES = {
  approved: ["info", ON_ITS_WAY],
  sending: ["info", ON_ITS_WAY],
  posted: ["good", "Posted."],
  dismissed: ["plain", "Dismissed. It will not be proposed again."],
  stale: ["plain", "The thread moved on, so this was not posted."],
};
/** Edits by item, so that looking at the next thread loses nothing. */
const drafts = new Map();

function editor(item, nudge, ...actions) {
  const key = `${item.key} ${nudge.text}`;
  const box = el("textarea", {
    "aria-label": "The nudge's text",
    rows: 3,
    maxlength: 4000,
    oninput: () => drafts.set(key, box.value),
  });
  box.value = drafts.get(key) ?? nudge.text;
  return [
    box,
    el(
      "div",
      { class: "row" },
      action("Copy", () => copy(box.value, "nudge")),
      actions.map((make) => make(box)),
    ),
  ];
}

const heading = (nudge) =>
  el(
    "div",
    { class: "row" },
    el("h3", {}, "Suggested nudge"),
    el("span", { class: "tag tone-plain" }, spoken(nudge.rule)),
  );

function drawStored(node, item, nudge) {
  const redraw = (changed) => fill(node, drawStored(node, item, changed));
  const decide = (verb, body) => post(`/api/nudges/${nudge.id}/${verb}`, body).then(redraw);
  if (nudge.status === "approved" || nudge.status === "sending") {
    const look = async () => {
      // A failed look is as good as no news.
      const all = await get(`/api/items/${item.key}/nudges`).catch(() => []);
      redraw(all.find(({ id }) => id === nudge.id) ?? nudge);
    };
    setTimeout(() => node.isConnected && look(), POLL_MILLISECONDS);
  }
  if (nudge.status in OUTCOMES) {
    const [tone, text] = OUTCOMES[nudge.status];
    return [
      heading(nudge),
      notice(tone, [text, nudge.note].join(" "), outsideLink(nudge.url, "See the post")),
      nudge.text && el("p", { class: "block-text soft" }, nudge.text),
    ];
  }
  return [
    heading(nudge),
    nudge.status === "failed" && notice("bad", `${nudge.note} Approve it to try again.`),
    editor(
      item,
      nudge,
      (box) =>
        action("Approve and post", () => decide("approve", { text: box.value }), {
          class: "primary",
        }),
      () => action("Dismiss", () => decide("dismiss")),
    ),
  ];
}

export function drawNudge(source, item) {
  const node = el("section", { class: "card stack nudge" });
  const suggested = item.score?.nudge;
  if (source.type !== "forum") {
    return (
      suggested &&
      fill(
        node,
        heading(suggested),
        editor(item, suggested, () =>
          caption("This forum is not followed, so post the nudge there yourself."),
        ),
      )
    );
  }
  node.hidden = !suggested;
  load(node, "the nudge", async () => {
    const nudges = await get(`/api/items/${item.key}/nudges`);
    const latest = nudges.find(({ status }) => status !== "stale");
    node.hidden = !latest;
    return latest && drawStored(node, item, latest);
  });
  return node;
}
