// A thread's nudge in its queue, to edit, then approve or copy.
import { CONFLICT, get, post } from "/static/api.js";
import { button, caption, drawTag, el, fill, notice, outsideLink } from "/static/dom.js";
import { Draft, drawDraft } from "/static/drafts.js";
import { kbd } from "/static/keys.js";
import { extendJudge } from "/static/kinds.js";
import { action, copy, load } from "/static/states.js";
import { spoken } from "/static/words.js";

const POLL_MILLISECONDS = 1000;
const ON_ITS_WAY = "Approved. The bot rereads the thread, then posts it.";
const OUTCOMES = {
  approved: ["info", ON_ITS_WAY],
  sending: ["info", ON_ITS_WAY],
  posted: ["good", "Posted."],
  dismissed: ["plain", "Dismissed. It will not be proposed again."],
  stale: ["plain", "The thread moved on, so this was not posted."],
};

const isNudge = ({ style }) => style === "note";
const nudgeDraft = (item, suggested) => new Draft(item, "nudge", suggested);
const earlierDraft = (item) => new Draft(item, "earlier nudge", null);
const leftOver = (item, offered) =>
  [earlierDraft(item).value, nudgeDraft(item, offered).outdated].filter(Boolean).join("\n\n");

/** Keep an edit of the nudge that is `offered`, or with null drop it. Earlier nudges' edits stay. */
function keepEdit(item, offered, text) {
  earlierDraft(item).keep(leftOver(item, offered) || null);
  nudgeDraft(item, offered).keep(text);
}

/** The model's nudge, unless a verdict has overruled the status that called for it. */
const suggestedNudge = ({ view, score }) => view.blocks?.some(isNudge) && score?.nudge;

function goToNudge() {
  const card = document.querySelector(".nudge");
  card?.scrollIntoView({ block: "nearest" });
  card?.querySelector("textarea")?.focus();
}

/** An edit of a nudge that is no longer on offer. Without `offered`, none is. */
function drawLeftOver(item, offered) {
  const [draft, earlier] = [nudgeDraft(item, offered), earlierDraft(item)];
  const text = leftOver(item, offered);
  if (!text) return null;
  const discard = () => (draft.outdated && draft.keep(null), drawn.remove());
  const drawn = el(
    "div.stack",
    drawDraft(earlier, "You edited an earlier nudge, and did not post it:", discard),
    el("p.block-text", text),
    el(
      "div",
      action("Copy my edit", () => copy(text, "edit")),
    ),
  );
  return drawn;
}

/** `drawActions(box)` gives what stands beside the Copy button. */
function editor(item, nudge, drawActions) {
  const draft = nudgeDraft(item, nudge.text);
  const note = el("div");
  const box = el("textarea", {
    "aria-label": "The nudge's text",
    rows: 3,
    style: { fieldSizing: "content", minHeight: "2lh" },
    maxlength: 4000,
    oninput: () => {
      keepEdit(item, nudge.text, box.value === nudge.text ? null : box.value);
      drawNote();
    },
  });
  function drawNote() {
    const reset = () => ((box.value = nudge.text), fill(note), box.focus());
    if (draft.value !== null)
      fill(note, drawDraft(draft, "Your edit is a draft in this browser.", reset));
    else fill(note);
  }
  box.value = draft.value ?? nudge.text;
  drawNote();
  const copying = action("Copy", () => copy(box.value, "nudge"));
  return [box, el("div.row", copying, drawActions(box)), note, drawLeftOver(item, nudge.text)];
}

const heading = (nudge) =>
  el("div.row", el("h3", "Suggested nudge"), drawTag("plain", spoken(nudge.rule)));

function drawStored(node, item, nudge, reload) {
  const redraw = (changed) => fill(node, drawStored(node, item, changed, reload));
  async function decide(verb, body) {
    try {
      const decided = await post(`/api/nudges/${nudge.id}/${verb}?version=${item.version}`, body);
      keepEdit(item, nudge.text, null);
      redraw(decided);
    } catch (error) {
      if (error.status !== CONFLICT) throw error;
      await reload();
      throw new Error("The thread or its nudge had changed. This is how it stands.");
    }
  }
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
      nudge.text && el("p.block-text.soft", nudge.text),
      drawLeftOver(item),
    ];
  }
  return [
    heading(nudge),
    nudge.status === "failed"
      ? notice("bad", `${nudge.note} Approve it to try again.`)
      : nudge.note && notice("warn", nudge.note),
    editor(item, nudge, (box) => [
      action("Approve and post", () => decide("approve", { text: box.value }), {
        class: "primary",
      }),
      action("Dismiss", () => decide("dismiss")),
    ]),
  ];
}

/** `reload` shows the thread as it is, once a decision has come too late. */
function drawNudge(source, item, reload) {
  const node = el("section.card.stack.nudge");
  const suggested = suggestedNudge(item);
  const show = (content) => ((node.hidden = !content), content);
  if (source.type !== "forum") {
    const byHand = () => caption("This forum is not followed, so post the nudge there yourself.");
    const offer = suggested && [heading(suggested), editor(item, suggested, byHand)];
    return fill(node, show(offer || drawLeftOver(item)));
  }
  show(suggested);
  load(node, "the nudge", async () => {
    const nudges = await get(`/api/items/${item.key}/nudges`);
    const latest = nudges.find(({ status }) => status !== "stale");
    return show(latest ? drawStored(node, item, latest, reload) : drawLeftOver(item));
  });
  return node;
}

extendJudge("threads", (judge, source) => ({
  ...judge,
  shortcuts: [{ keys: ["n"], name: "Go to the nudge", run: goToNudge }],
  open(item, page) {
    const opened = judge.open(item, page);
    return {
      ...opened,
      // The editor takes the place of the evidence's own copy.
      view: { ...item.view, blocks: item.view.blocks?.filter((block) => !isNudge(block)) },
      tool: suggestedNudge(item) && button(["Nudge", kbd("n")], goToNudge, { class: "quiet" }),
      controls: [drawNudge(source, item, page.reload), opened.controls],
    };
  },
}));
