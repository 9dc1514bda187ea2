// Threads in the web app. A verdict is a status, and a label for each answer that has replies.
import { get } from "/static/api.js";
import { caption, el, fill, number, toggles } from "/static/dom.js";
import { chosenLabels } from "/static/drafts.js";
import { drawBlocks } from "/static/evidence.js";
import { load, toast } from "/static/states.js";
import { capital, groupLink, sourceApi, sourceLink, spoken } from "/static/words.js";

export const iconPath = "M3.5 4.5h13v9H9l-3.5 3v-3h-2z";
export const question = "Was this question resolved?";
export const urgent = [
  ["needs staff", "warn"],
  ["overdue", "bad"],
  ["marked solved, but someone came back", "bad"],
  ["listed as waiting, but needs nobody", "good"],
];
export const audited = "Each thread is scored again as if other people had written it.";
export const learnt = "It learns from the statuses that you give, and from answers' labels.";

const STATUSES = {
  resolved: "good",
  open: "warn",
  disputed: "bad",
  unconfirmed: "plain",
  unanswered: "info",
  no_question: "plain",
};
const LABELS = [
  ["strong_agreement", "Strong agreement", "good"],
  ["partial_agreement", "Partial agreement", "good"],
  ["neutral", "Neutral", "plain"],
  ["partial_disagreement", "Partial disagreement", "bad"],
  ["strong_disagreement", "Strong disagreement", "bad"],
];
/** Of the answers, the evidence shows this many. Agreeing must not confirm a label that went unread. */
const ANSWERS_SHOWN = 3;
const ALIKE_SHOWN = 8;

/** An older queue's announcements are stored with some other status. */
const statusOf = (score) => (score?.announcement ? "no_question" : score?.status);

/** Each grouped item's group, by its id. The queue works without them, and does not wait. */
async function groupsOf(source) {
  const groups = await get(sourceApi(source, "/groups")).catch(() => []);
  return new Map(groups.flatMap((group) => group.members.map(([id]) => [id, group])));
}

/** An element that gets its content once the item is known to have a group. */
function ifGrouped(name, item, groups, draw) {
  const node = el(name, { hidden: true });
  groups.then((found) => {
    const members = found.get(item.id)?.members;
    if (!members) return;
    fill(node, draw(`${number(members.length - 1)} more like this`, members)).hidden = false;
  });
  return node;
}

const drawAlike = (source, item) => (more, members) => [
  el(
    "div.row",
    el("h3.grow", more),
    el("a.button", { href: groupLink(source, members) }, "Show them together"),
  ),
  members
    .filter(([id]) => id !== item.id)
    .slice(0, ALIKE_SHOWN)
    .map(([id, title]) =>
      el("a.clipped", { href: sourceLink(source, "queue", { id }) }, el("bdi", title || id)),
    ),
];

/** Every post, with its writer's part in the conversation in place of a name. */
function drawWhole({ posts }) {
  const depths = new Map();
  const parts = new Map([[posts[0].author, "Asker"]]);
  const blocks = posts.map((post, at) => {
    const depth = (depths.get(post.parent) ?? -1) + 1;
    depths.set(post.id, depth);
    if (!parts.has(post.author)) parts.set(post.author, `Person ${parts.size}`);
    const who = at === 0 || post.author ? parts.get(post.author) : "Someone";
    return {
      heading: post.staff ? `${who} (staff)` : who,
      indent: depth,
      spans: [post.kind === "deleted" ? ["Deleted", "gap"] : [post.text]],
    };
  });
  return drawBlocks(blocks);
}

function open(item, redraw, alike) {
  let fetched;
  const record = () =>
    (fetched ??= get(`/api/items/${item.key}/record`).catch(
      (error) => ((fetched = null), Promise.reject(error)),
    ));
  const branches = (item.score?.branches ?? []).filter(({ replies }) => replies.length > 0);
  const { labels: chosen, set, note } = chosenLabels(item, item.verdict?.branches ?? {}, redraw);
  const seen =
    item.score?.branches.length <= ANSWERS_SHOWN ? branches.filter(({ label }) => label) : [];
  const excerpts = branches.map((_, at) => el("span.excerpt.clipped", `Answer ${at + 1}`));
  const rows = branches.map(({ id, label }, at) =>
    el(
      "div.answer",
      excerpts[at],
      caption(label ? `The model says ${spoken(label)}` : "The model gave no label"),
      toggles(`Answer ${at + 1}`, LABELS, chosen[id], (own) => set(id, own), { clearable: true }),
    ),
  );
  function quoteAnswers(thread) {
    branches.forEach(({ id }, at) => {
      const text = thread?.posts.find((post) => post.id === id)?.text;
      if (text) fill(excerpts[at], text.slice(0, 200));
    });
  }
  // After a failure the rows keep their numbers, and the whole thread offers to try again.
  if (branches.length > 0) record().then(quoteAnswers, () => {});
  const whole = el("div.whole");
  const ontoggle = ({ target }) =>
    target.open && load(whole, "the thread", () => record().then(drawWhole));

  function verdict(key) {
    const shown = item.verdict?.status ?? statusOf(item.score);
    const status = key === "a" ? shown : Object.keys(STATUSES)[key - 1];
    if (!status) {
      toast("The model gave this thread no status. Choose one with the keys 1 to 6.");
      return null;
    }
    const agreed =
      status === statusOf(item.score)
        ? Object.fromEntries(seen.map(({ id, label }) => [id, label]))
        : {};
    return { status, branches: { ...agreed, ...chosen }, stances: item.verdict?.stances };
  }

  return {
    verdict,
    controls: [
      alike,
      rows.length > 0 &&
        el(
          "section.card.stack",
          el(
            "div",
            el("h3", "How was each answer received?"),
            caption(
              "Retraining learns from these labels. Correct any that are wrong, then give your verdict.",
            ),
          ),
          rows,
          note,
        ),
      item.score && el("details.card", { ontoggle }, el("summary", "The whole thread"), whole),
    ],
  };
}

export function judge(source) {
  const groups = groupsOf(source);
  const alike = (item) => ifGrouped("section.card.stack", item, groups, drawAlike(source, item));
  return {
    verdicts: [
      { key: "a", name: "Agree", tone: "primary" },
      ...Object.entries(STATUSES).map(([status, tone], at) => ({
        key: `${at + 1}`,
        name: capital(spoken(status)),
        tone: `tone-${tone}`,
      })),
    ],
    words: ({ status }) => [spoken(status ?? "labelled"), STATUSES[status] ?? "plain"],
    spelt: ({ status, branches = {} }) =>
      [status, ...Object.values(branches).map((label) => `an answer met ${label}`)]
        .filter(Boolean)
        .map(spoken)
        .join("; ") || "labelled",
    row: (item) => [
      item.view.title,
      [ifGrouped("span", item, groups, (more) => `${more} · `), item.view.gist],
    ],
    open: (item, { redraw }) => open(item, redraw, alike(item)),
  };
}
