// The report's ranked list: paging, search and filters over gzipped chunks. Needs panels.js.

const PAGE_ITEMS = 30;
const page = JSON.parse(document.getElementById("page").textContent);
const [summary, ranking, search, tagMenu, status, list, more, about] = [
  "summary", "ranking", "search", "tag", "status", "items", "more", "about",
].map((id) => document.getElementById(id));

async function unpack(chunk) {
  const binary = atob(chunk.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function wordsOf(item) {
  const blocks = (item.blocks ?? []).map((block) => block.spans.map(([text]) => text).join(""));
  return [item.id, item.title, item.gist, item.facts, item.reasons, blocks].join(" ").toLowerCase();
}

/** Each matching item with its place, unpacking no more than is asked for. */
async function* matches(words, tag, isCurrent) {
  let place = 0;
  for (const chunk of document.querySelectorAll(".chunk")) {
    for (const item of await unpack(chunk)) {
      place++;
      if (tag && !item.tags?.some(([text]) => text === tag)) continue;
      if (!words || wordsOf(item).includes(words)) yield [item, place];
    }
    if (!isCurrent()) return;
  }
}

let current;

function startList() {
  const words = search.value.trim().toLowerCase();
  const found = matches(words, tagMenu.value, () => current.found === found);
  const total = tagMenu.value ? page.tags.find(([[text]]) => text === tagMenu.value)[1] : page.count;
  current = { found, total: words ? null : total };
  list.replaceChildren();
  status.textContent = "Searching…";
  showMore();
}

async function showMore() {
  const mine = current;
  let ended = false;
  more.disabled = true;
  for (let added = 0; added < PAGE_ITEMS && !ended; added++) {
    const { value, done } = await mine.found.next();
    if (mine !== current) return;
    if (!done) list.append(drawItem(value[0], { place: value[1], onTag: showTag }));
    ended = done || list.children.length === mine.total;
  }
  const shown = list.children.length.toLocaleString("en");
  const total = mine.total?.toLocaleString("en") ?? (ended ? shown : "more");
  status.textContent = list.children.length
    ? `Showing ${shown} of ${total} ${page.noun}`
    : "Nothing matches. Clear the search or the filter.";
  more.disabled = false;
  more.hidden = ended;
}

function showTag(...names) {
  const known = names.find((name) => page.tags.some(([[text]]) => text === name));
  if (known === undefined) return;
  tagMenu.value = known;
  startList();
  ranking.scrollIntoView();
}

summary.append(drawPanels(page.panels, { onTag: page.count > 0 && showTag }));
about.append(drawPanels(page.about));
about.hidden = page.about.length === 0;
if (page.count > 0) {
  const options = page.tags
    .toSorted(([[a]], [[b]]) => a.localeCompare(b))
    .map(([[text], count]) => el("option", { value: text }, `${text} (${count.toLocaleString("en")})`));
  tagMenu.append(el("option", { value: "" }, `All ${page.noun}`), ...options);
  tagMenu.addEventListener("change", startList);
  search.addEventListener("input", startList);
  more.addEventListener("click", showMore);
  ranking.hidden = false;
  startList();
}
