// Picks the page that the address names. A page is an async function that gives its content.
import { aspectsPage } from "./aspects.js";
import { auditPage } from "./audit.js";
import { el, fill } from "./dom.js";
import { drawSidebar, hasTab, pageHeader, sourceHeader } from "./frame.js";
import { homePage } from "./home.js";
import { acceptDrops } from "./importing.js";
import { modelPage } from "./model.js";
import { refresh, sourceNamed } from "./overview.js";
import { queuePage } from "./queue.js";
import { ratingPage } from "./rating.js";
import { failed, load, state } from "./states.js";
import { studiesPage, studyPage } from "./studies.js";
import { summaryPage } from "./summary.js";
import { capital } from "./words.js";
import { writingPage } from "./writing.js";

const SOURCE_PAGES = {
  queue: queuePage,
  summary: summaryPage,
  aspects: aspectsPage,
  model: modelPage,
  audit: auditPage,
  studies: studiesPage,
};
const main = document.getElementById("main");
let leaving = new AbortController();
let started = false;

const missingPage = async () =>
  state(
    "search",
    "There is nothing at this address",
    "The source may have been removed, or the link may be cut short.",
    el("a", { class: "button primary", href: "#/" }, "Go to the overview"),
  );

function find([first, name = "", tab, id], signal) {
  const source = first === "sources" && sourceNamed(name);
  if (source && hasTab(source, tab)) {
    const page = tab === "studies" && id ? studyPage : SOURCE_PAGES[tab];
    return {
      title: `${capital(tab)} · ${source.id}`,
      header: sourceHeader(source, tab, signal),
      page,
      source,
      id,
    };
  }
  const plain = (title, page) => ({ title, header: pageHeader(title), page, id: name });
  if (!first) return plain("Overview", homePage);
  if (first === "write") return plain("Write a review", writingPage);
  if (first === "rate") return { ...plain("Label study", ratingPage), alone: true };
  return plain("Not found", missingPage);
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
  const { title, header, page, source, id, alone = false } = find(parts, signal);
  const body = el("div", { class: "page" });
  document.title = `${title} · Evenhand`;
  document.body.classList.toggle("alone", alone);
  fill(main, header, body);
  header.querySelector("[aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  started = true;
  load(body, "the page", () =>
    page({ source, id, query: new URLSearchParams(query), signal, reload: route }),
  );
}

drawSidebar(document.getElementById("sidebar"));
acceptDrops();
addEventListener("hashchange", route);
route();
