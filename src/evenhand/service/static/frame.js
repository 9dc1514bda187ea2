// What surrounds every page: the sidebar, and a source's heading and tabs.
import { remove } from "./api.js";
import { button, drawTag, el, field, fill, notice, number, outsideLink } from "./dom.js";
import { dropDrafts, hasDrafts } from "./drafts.js";
import { drawIcon, icon } from "./icons.js";
import { openImport } from "./importing.js";
import { JOB_TITLES, progressBar } from "./jobs.js";
import { showKeys } from "./keys.js";
import { kindOf } from "./kinds.js";
import { overview, sourceNamed, watch } from "./overview.js";
import { action, confirmed } from "./states.js";
import { capital, sourceLink } from "./words.js";

function sideLink(href, picture, name, count) {
  const here = location.hash || "#/";
  const current = href === "#/" ? here === href : here.startsWith(href.replace(/queue$/, ""));
  return el(
    "a",
    { href, "aria-current": current && "true" },
    picture,
    el("span.side-name.clipped", name),
    count > 0 && el("span.side-count", number(count), el("span.unseen", " waiting")),
  );
}

function drawLinks(pages) {
  const iconOf = (source) => (source.error ? icon("alert") : drawIcon(kindOf(source).iconPath));
  return [
    sideLink("#/", icon("home"), "Overview"),
    pages
      .filter(({ iconPath }) => iconPath)
      .map(({ name, iconPath, title }) => sideLink(`#/${name}`, drawIcon(iconPath), title)),
    overview.sources.length > 0 && el("p.side-heading", "Queues"),
    overview.sources.map((source) =>
      sideLink(sourceLink(source), iconOf(source), source.id, source.counts.open),
    ),
  ];
}

const drawActivity = () => [
  overview.offline && el("p.side-job.offline", { role: "alert" }, overview.offline),
  overview.jobs.map((job) => {
    const title = [JOB_TITLES[job.name] ?? capital(job.name), job.source]
      .filter(Boolean)
      .join(": ");
    return el("p.side-job", title, progressBar(title, job.progress));
  }),
];

/** The next person at this browser must neither read the drafts nor sign with the name. */
async function leave() {
  const text = "Your unsaved labels and texts are kept only in this browser.";
  if (hasDrafts() && !(await confirmed("Discard your drafts?", text, "Discard and sign out")))
    return;
  await remove("/session");
  dropDrafts();
  localStorage.removeItem("steward");
  location.reload();
}

export function drawSidebar(sidebar, pages) {
  const links = el("div.side-links.stack");
  const activity = el("div.side-activity");
  const name = el("input", {
    value: localStorage.steward ?? "",
    maxlength: 100,
    placeholder: "Optional",
    oninput: () => (localStorage.steward = name.value.trim()),
  });
  const signOut = action("Sign out", leave);
  fill(
    sidebar,
    el("a.brand", { href: "#/" }, "Evenhand"),
    links,
    button([icon("upload"), "Import an export"], () => openImport()),
    activity,
    field("Sign verdicts as", name),
    button([icon("keys"), "Keyboard shortcuts"], showKeys, { class: "on-desk" }),
    signOut,
  );
  function redraw() {
    const focused = links.contains(document.activeElement) && document.activeElement.hash;
    fill(links, drawLinks(pages));
    [...links.children].find((link) => link.hash === focused)?.focus();
    fill(activity, drawActivity());
    signOut.hidden = !overview.signed_in;
  }
  watch(redraw);
  addEventListener("hashchange", redraw);
  sidebar.addEventListener(
    "click",
    (event) => event.target.closest("a, button") && sidebar.hidePopover(),
  );
}

/** Whether a source is imported or followed, and how the following goes. */
export function drawStanding({ type, following }) {
  if (!following) return drawTag("plain", type === "import" ? "Imported" : "No longer followed");
  if (following.error) return drawTag("bad", "Not answering");
  return following.caught_up ? drawTag("good", "Live") : drawTag("info", "Catching up");
}

export function sourceHeader(source, tabs, current, signal) {
  const [standing, trouble] = [el("span.row"), el("div.trouble")];
  watch(() => {
    const now = sourceNamed(source.id) ?? source;
    const error = now.following?.error;
    fill(standing, drawStanding(now));
    fill(
      trouble,
      error &&
        notice("warn", `${error} The service keeps trying. If this lasts, tell whoever runs it.`),
    );
  }, signal);
  const links = tabs.map(({ name }) =>
    el(
      "a",
      { href: sourceLink(source, name), "aria-current": name === current && "page" },
      capital(name),
    ),
  );
  return el(
    "header.page-head",
    el(
      "div.row.page-title",
      el("h1", source.id),
      standing,
      outsideLink(source.url, "Visit the site"),
    ),
    el("nav.tabs", { "aria-label": "This source" }, links),
    trouble,
  );
}

export const pageHeader = (title) =>
  el("header.page-head", el("div.row.page-title", el("h1.grow", title)));
