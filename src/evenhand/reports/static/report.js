// The report's ranked list: paging, search and filters over gzipped chunks.
import { el, number } from "./dom.js";
import { drawItem } from "./evidence.js";
import { drawPanels } from "./panels.js";
import { wantedTerms } from "./search.js";

const PAGE_ITEMS = 30;
const page = JSON.parse(document.getElementById("page").textContent);
const [summary, ranking, search, tagMenu, status, list, more, about] = [
  "summary",
  "ranking",
  "search",
  "tag",
  "status",
  "items",
  "more",
  "about",
].map((id) => document.getElementById(id));
const tagCounts = new Map(page.tags);

async function unpack(chunk) {
  const binary = atob(chunk.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** Each matching item with its place, unpacking no more than is asked for. */
async function* matches(wanted, tag, isCurrent) {
  for (const [number, chunk] of document.querySelectorAll(".chunk").entries()) {
    const hits =
      wanted.length > 0 &&
      (await unpack(chunk.nextElementSibling)).map((terms) =>
        wanted.every((each) => terms.includes(each)),
      );
    const items = !hits || hits.includes(true) ? await unpack(chunk) : [];
    for (const [at, item] of items.entries()) {
      if (tag && !item.tags?.some(([text]) => text === tag)) continue;
      if (!hits || hits[at]) yield [item, number * page.chunk_items + at + 1];
    }
    if (!isCurrent()) return;
  }
}

let current;

function startList() {
  const wanted = wantedTerms(search.value, page.unspaced);
  const found = matches(wanted, tagMenu.value, () => current.found === found);
  const total = tagMenu.value ? tagCounts.get(tagMenu.value) : page.count;
  current = { found, total: wanted.length > 0 ? null : total };
  list.replaceChildren();
  more.hidden = true;
  status.textContent = "Searching…";
  showMore();
}

async function showMore() {
  const mine = current;
  let ended = false;
  if (mine.busy) return;
  mine.busy = true;
  for (let added = 0; added < PAGE_ITEMS && !ended; added++) {
    const { value, done } = await mine.found.next();
    if (mine !== current) return;
    if (!done) list.append(drawItem(value[0], { place: value[1], onTag: showTag }));
    ended = done || list.children.length === mine.total;
  }
  const shown = number(list.children.length);
  const found = ended ? `${shown} found` : `The first ${shown} found`;
  status.textContent = list.children.length
    ? mine.total
      ? `Showing ${shown} of ${number(mine.total)}`
      : found
    : "Nothing matches. Clear the search or the filter.";
  mine.busy = false;
  more.hidden = ended;
}

function showTag(...names) {
  const tag = names.find((name) => tagCounts.has(name)) ?? names[0];
  // The menu starts with only the commonest tags.
  if (![...tagMenu.options].some(({ value }) => value === tag))
    tagMenu.append(el("option", { value: tag }, tag));
  tagMenu.value = tag;
  startList();
  ranking.scrollIntoView();
}

const onGroup = ({ name }) => showTag(`like: ${name}`);
summary.append(drawPanels(page.panels, page.count > 0 ? { onTag: showTag, onGroup } : {}));
about.append(drawPanels(page.about));
about.hidden = page.about.length === 0;
if (page.count > 0) {
  const options = page.tags
    .toSorted(([a], [b]) => a.localeCompare(b))
    .map(([text, count]) => el("option", { value: text }, `${text} (${number(count)})`));
  tagMenu.append(el("option", { value: "" }, `All ${page.noun}`), ...options);
  tagMenu.addEventListener("change", startList);
  search.addEventListener("input", startList);
  more.addEventListener("click", showMore);
  ranking.hidden = false;
  startList();
}
