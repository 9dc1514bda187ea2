// A reviews source's aspects, and their seeds, picked by clicking on clauses.
import { get, post, remove } from "/static/api.js";
import { button, caption, el, fill, toggles } from "/static/dom.js";
import { download, icon, searchBox } from "/static/icons.js";
import { addTab } from "/static/pages.js";
import { action, complain, confirmed, form, load, state, toast } from "/static/states.js";
import { counted, sourceApi, sourceLink } from "/static/words.js";

const ENOUGH_SEEDS = 3;
const PAGE_REVIEWS = 20;
const VIEWS = [
  ["", "All"],
  ["no aspect: negative", "Stray complaints"],
  ["no aspect: positive", "Stray praise"],
];

async function aspectsPage({ source }) {
  let aspects = await get(sourceApi(source, "/aspects"));
  let active = aspects[0].name;
  let view = "";
  const clauses = new Map();
  const list = el("ul.aspects");
  const prompt = el("h2.prompt");
  const reviews = el("div.stack");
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
    fill(prompt, "Click the clauses that are about ", el("span.active-aspect", active));
    clauses.forEach(markClause);
  }

  async function removeAspect({ name, seeds }) {
    const loss = `The ${counted(seeds.length, "seeds")} that you picked for it will go too.`;
    if (seeds.length > 0 && !(await confirmed(`Remove ${name}?`, loss))) return;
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
        "div.aspect-head",
        button(
          [
            el("strong", name),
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
          "div.seeds.stack",
          total < ENOUGH_SEEDS &&
            caption(`Pick at least ${ENOUGH_SEEDS} seeds, with both praise and criticism.`),
          inherited > 0 && caption(`${counted(inherited, "seeds")} came with the labeller.`),
          seeds.map(({ id, text }) =>
            el(
              "div.seed",
              el("q", text),
              cross(`Remove the seed: ${text}`, () => removeSeed(id)),
            ),
          ),
          form({ class: "inline" }, () => addSeed(own.value), own, el("button", "Add seed")),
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
    const note = el("small.span-note");
    const toggle = () => {
      const seed = seedsOf(text).find(({ name }) => name === active);
      return (seed ? removeSeed(seed.id) : addSeed(text)).catch(complain);
    };
    const node = button([el("bdi", text), note], toggle, { class: "clause" });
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
      search: search.input.value,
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
      segmented.map((segments) => el("div.card.clauses", segments.map(drawClause))),
      next && more,
    ];
  }

  function restart() {
    clauses.clear();
    load(reviews, "reviews", drawReviews);
  }

  const search = searchBox({ placeholder: "Find clauses", "aria-label": "Find clauses" }, restart);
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
    "div.sheet.with-aside",
    el(
      "section.card.stack.aside",
      { "aria-label": "Aspects" },
      form({ class: "inline" }, addAspect, name, el("button", "Add aspect")),
      list,
      caption("Changes take effect once you retrain and adopt the result."),
      el(
        "div.row",
        action("Retrain", retrain, { class: "primary" }),
        download(sourceApi(source, "/seeds.csv"), "Export seeds"),
      ),
    ),
    el(
      "section.stack",
      prompt,
      el(
        "div.row",
        search.node,
        toggles("Reviews to show", VIEWS, view, (tag) => ((view = tag), restart())),
      ),
      reviews,
    ),
  );
}

addTab({ name: "aspects", kinds: ["reviews"], page: aspectsPage }, { after: "summary" });
