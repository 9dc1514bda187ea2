// A reviews source's aspects, and their seeds, picked by clicking on clauses.
import { get, post, remove } from "/static/api.js";
import { toggles } from "/static/choices.js";
import { confirmed } from "/static/dialogs.js";
import { button, caption, el, fill } from "/static/dom.js";
import { icon } from "/static/icons.js";
import { addTab } from "/static/pages.js";
import { action, complain, form, load, state, toast } from "/static/states.js";
import { counted, sourceApi, sourceLink } from "/static/words.js";

const ENOUGH_SEEDS = 3;
const PAGE_REVIEWS = 20;
const TYPING_MILLISECONDS = 250;
const VIEWS = [
  ["", "All"],
  ["no aspect: negative", "Stray complaints"],
  ["no aspect: positive", "Stray praise"],
];

async function aspectsPage({ source }) {
  let aspects = await get(sourceApi(source, "/aspects"));
  let active = aspects[0].name;
  let view = "";
  let typing;
  const clauses = new Map();
  const [list, prompt, reviews] = [
    el("ul", { class: "aspects" }),
    el("h2", { class: "prompt" }),
    el("div", { class: "stack" }),
  ];
  const seedsOf = (text) =>
    aspects.flatMap(({ name, seeds }) =>
      seeds.filter((seed) => seed.text === text).map(({ id }) => ({ id, name })),
    );

  function update(changed = aspects) {
    aspects = changed;
    if (!aspects.some(({ name }) => name === active)) active = aspects[0].name;
    const hadFocus = list.contains(document.activeElement);
    fill(list, aspects.map(drawAspect));
    if (hadFocus) list.querySelector("[aria-pressed=true]").focus();
    fill(
      prompt,
      "Click the clauses that are about ",
      el("span", { class: "active-aspect" }, active),
    );
    clauses.forEach(markClause);
  }

  async function removeAspect({ name, seeds }) {
    if (
      seeds.length > 0 &&
      !(await confirmed(
        `Remove ${name}?`,
        `The ${counted(seeds.length, "seeds")} that you picked for it will go too.`,
        "Remove",
      ))
    )
      return;
    update(await remove(sourceApi(source, `/aspects?${new URLSearchParams({ name })}`)));
    toast(`Removed ${name}. To bring it back, add it again.`);
  }
  const addSeed = async (text) =>
    update(await post(sourceApi(source, "/seeds"), { text, aspect: active }));
  const removeSeed = async (id) => update(await remove(sourceApi(source, `/seeds/${id}`)));

  function drawAspect(aspect) {
    const { name, inherited, seeds } = aspect;
    const total = inherited + seeds.length;
    const own = el("input", {
      placeholder: "Or type an example",
      "aria-label": "Type an example",
      required: true,
      maxlength: 2000,
    });
    const cross = (label, work) =>
      action(icon("close"), work, { class: "quiet", "aria-label": label });
    return el(
      "li",
      { class: name === active && "active" },
      el(
        "div",
        { class: "aspect-head" },
        button(
          [
            el("strong", {}, name),
            " ",
            el(
              "span",
              { class: total < ENOUGH_SEEDS ? "tag tone-warn" : "caption" },
              counted(total, "seeds"),
            ),
          ],
          () => ((active = name), update()),
          { class: "aspect-name", "aria-pressed": String(name === active) },
        ),
        cross(`Remove the aspect ${name}`, () => removeAspect(aspect)),
      ),
      name === active &&
        el(
          "div",
          { class: "seeds" },
          total < ENOUGH_SEEDS &&
            caption(`Pick at least ${ENOUGH_SEEDS} seeds, with both praise and criticism.`),
          inherited > 0 && caption(`${counted(inherited, "seeds")} came with the labeller.`),
          seeds.map(({ id, text }) =>
            el(
              "div",
              { class: "seed" },
              el("q", {}, text),
              cross(`Remove the seed: ${text}`, () => removeSeed(id)),
            ),
          ),
          form({ class: "inline" }, () => addSeed(own.value), own, el("button", {}, "Add seed")),
        ),
    );
  }

  function markClause({ text, note, modelled }, node) {
    const names = seedsOf(text).map(({ name }) => name);
    node.ariaPressed = names.includes(active);
    node.classList.toggle("seeded", names.length > 0);
    note.textContent = names.length > 0 ? `seed: ${names.join(", ")}` : modelled;
  }

  function drawClause(segment) {
    const text = segment.text.trim();
    const note = el("small", { class: "span-note" });
    const toggle = () => {
      const seed = seedsOf(text).find(({ name }) => name === active);
      return (seed ? removeSeed(seed.id) : addSeed(text)).catch(complain);
    };
    const node = button([el("bdi", {}, text), note], toggle, { class: "clause" });
    const modelled =
      [...new Set(segment.labels.map(({ aspect }) => aspect))].join(", ") ||
      (segment.unmatched ? "no aspect" : "");
    clauses.set(node, { text, note, modelled });
    markClause(clauses.get(node), node);
    return node;
  }

  async function drawReviews(after = -1) {
    const query = new URLSearchParams({
      status: "all",
      search: search.value,
      limit: PAGE_REVIEWS,
      after,
      ...(view && { tag: view }),
    });
    const { items, next } = await get(sourceApi(source, `/queue?${query}`));
    if (items.length === 0)
      return state("search", "No review matches", "Try another word, or choose All.");
    const more = action("Show more", async () =>
      more.replaceWith(...[await drawReviews(next)].flat(2).filter(Boolean)),
    );
    const segmented = items
      .map(({ score }) => score?.segments ?? [])
      .filter((segments) => segments.length > 0);
    return [
      segmented.map((segments) => el("div", { class: "card clauses" }, segments.map(drawClause))),
      next && more,
    ];
  }

  function restart() {
    clauses.clear();
    load(reviews, "reviews", drawReviews);
  }

  const search = el("input", {
    type: "search",
    placeholder: "Find clauses",
    "aria-label": "Find clauses",
    maxlength: 200,
    oninput: () => (clearTimeout(typing), (typing = setTimeout(restart, TYPING_MILLISECONDS))),
  });
  const name = el("input", {
    placeholder: "New aspect",
    "aria-label": "New aspect",
    required: true,
    maxlength: 60,
  });
  async function addAspect() {
    const changed = await post(sourceApi(source, "/aspects"), { name: name.value });
    active = changed.find((each) => !aspects.some((old) => old.name === each.name))?.name ?? active;
    name.value = "";
    update(changed);
  }
  async function retrain() {
    await post(sourceApi(source, "/retrain"));
    location.hash = sourceLink(source, "model");
  }

  update();
  restart();
  return el(
    "div",
    { class: "sheet with-aside" },
    el(
      "section",
      { class: "card stack aside", "aria-label": "Aspects" },
      form({ class: "inline" }, addAspect, name, el("button", {}, "Add aspect")),
      list,
      caption("Changes take effect once you retrain and adopt the result."),
      el(
        "div",
        { class: "row" },
        action("Retrain", retrain, { class: "primary" }),
        el(
          "a",
          { class: "button", href: sourceApi(source, "/seeds.csv") },
          icon("download"),
          "Export seeds",
        ),
      ),
    ),
    el(
      "section",
      { class: "stack" },
      prompt,
      el(
        "div",
        { class: "row" },
        el("div", { class: "search" }, icon("search"), search),
        toggles("Reviews to show", VIEWS, view, (tag) => ((view = tag), restart())),
      ),
      reviews,
    ),
  );
}

addTab({ name: "aspects", kinds: ["reviews"], page: aspectsPage }, { after: "summary" });
