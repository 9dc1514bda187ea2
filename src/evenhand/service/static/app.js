// Shows the page that the address names.
import { el, fill } from "./dom.js";
import { drawSidebar, pageHeader, sourceHeader } from "./frame.js";
import { acceptDrops } from "./importing.js";
import { refresh, sourceNamed } from "./overview.js";
import { pages, tabsOf } from "./pages.js";
import { failed, load, state } from "./states.js";
import { capital } from "./words.js";

const main = document.getElementById("main");
let leaving = new AbortController();
let started = false;

const deadEnd = (picture, heading, text) => async () =>
  state(picture, heading, text, el("a.button.primary", { href: "#/" }, "Go to the overview"));

const NOT_FOUND = {
  title: "Not found",
  page: deadEnd(
    "search",
    "There is nothing at this address",
    "The source may have been removed, or the link may be cut short.",
  ),
};

function find([first, second = "", third, id], signal) {
  const source = first === "sources" && sourceNamed(second);
  if (source?.error)
    return {
      title: source.id,
      page: deadEnd("alert", "This queue cannot be opened", source.error),
    };
  const tab = source && tabsOf(source).find(({ name }) => name === third);
  if (!tab) return { ...(pages.find(({ name }) => name === first) ?? NOT_FOUND), id: second };
  const header = sourceHeader(source, tabsOf(source), tab.name, signal);
  return { ...tab, title: `${capital(tab.name)} · ${source.id}`, header, source, id };
}

function unescaped(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    // A link that was cut inside an escape leads nowhere.
    return part;
  }
}

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [path, query] = location.hash.slice(2).split("?");
  const parts = path.split("/").map(unescaped);
  if (!started || (parts[0] === "sources" && !sourceNamed(parts[1] ?? ""))) {
    try {
      await refresh();
    } catch (error) {
      if (!signal.aborted) fill(main, pageHeader("Evenhand"), failed(error, route));
      return;
    }
  }
  if (signal.aborted) return;
  const { title, header = pageHeader(title), page, source, id, alone } = find(parts, signal);
  const body = el("div.page");
  document.title = `${title} · Evenhand`;
  document.body.classList.toggle("alone", Boolean(alone));
  fill(main, header, body);
  header.querySelector("[aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  started = true;
  load(body, "the page", () =>
    page({ source, id, query: new URLSearchParams(query), signal, reload: route }),
  );
}

drawSidebar(document.getElementById("sidebar"), pages);
acceptDrops();
addEventListener("hashchange", route);
route();
