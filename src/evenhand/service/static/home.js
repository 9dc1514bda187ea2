// The overview: every source, and the ways to add one.
import { post, remove } from "./api.js";
import { button, caption, el, fill, notice, number } from "./dom.js";
import { dropDrafts } from "./drafts.js";
import { drawStanding } from "./frame.js";
import { drawIcon, icon } from "./icons.js";
import { openImport } from "./importing.js";
import { follow, progressBar } from "./jobs.js";
import { anyContents, kindOf } from "./kinds.js";
import { overview, refresh, watch } from "./overview.js";
import { action, confirmed, state, toast } from "./states.js";
import { counted, sourceApi, sourceLink, total } from "./words.js";

async function removeSource(source) {
  const first = source.error ? "get the queue to open again" : "download them from its Model tab";
  const loss = `Its ${source.kind}, verdicts, seeds, studies and retrained models go for good. To keep the verdicts or a model, ${first} first.`;
  if (!(await confirmed(`Remove ${source.id}?`, loss))) return;
  await remove(sourceApi(source, "?verdicts_too=true"));
  dropDrafts(source);
  await refresh();
  toast(`Removed ${source.id}.`);
}

const removeButton = (source) => action("Remove", () => removeSource(source), { class: "quiet" });

const drawUnusable = (source) =>
  el(
    "section.source.card",
    { "aria-label": source.id },
    el("h2", source.id),
    notice("warn", source.error),
    el("div.row", !source.following && removeButton(source)),
  );

function drawSource(source) {
  if (source.error) return drawUnusable(source);
  const { open, judged, closed } = source.counts;
  const all = total(source.counts);
  const kind = kindOf(source);
  const urgent = [...kind.urgent, ["private", "warn"]]
    .filter(([tag]) => source.tags.open[tag])
    .map(([tag, tone]) =>
      el(
        "a",
        { class: `tag tone-${tone}`, href: sourceLink(source, "queue", { tag }) },
        `${number(source.tags.open[tag])} ${tag}`,
      ),
    );
  return el(
    "section.source.card",
    { "aria-label": source.id },
    el(
      "div.source-head",
      el("span.state-icon", drawIcon(kind.iconPath)),
      el("div.grow", el("h2", source.id), caption(kind.question)),
    ),
    el(
      "p.row.source-count",
      el("strong", number(open)),
      el("span", "waiting"),
      drawStanding(source),
    ),
    el("p.tags", urgent),
    progressBar("Share handled", (judged + closed) / (all || 1)),
    caption(
      `Of ${counted(all, source.kind)}, ${number(judged)} judged and ${number(closed)} closed on the site`,
    ),
    el(
      "div.row",
      el("a.button.primary", { href: sourceLink(source) }, "Work the queue"),
      source.type === "import" &&
        button("Add", () => openImport({ into: source.id }), { title: "Import a newer export" }),
      !source.following && removeButton(source),
    ),
  );
}

export async function homePage({ signal }) {
  const [sources, progress] = [el("div"), el("div")];
  async function trySamples() {
    await follow(await post("/api/samples"), progress, signal).finally(() => fill(progress));
    await refresh();
  }
  const welcome = state(
    "upload",
    "Start with an export",
    `Drop a file of ${anyContents} on this page. Evenhand ranks what needs you first.`,
    button("Import an export", () => openImport(), { class: "primary" }),
    action("Try the samples", trySamples),
  );
  const more = button(
    [
      icon("upload"),
      el("strong", "Import an export"),
      el("span.caption", "Or drop it on any page"),
    ],
    () => openImport(),
    { class: "dropzone" },
  );
  let shown;
  watch(() => {
    // A followed site's delay changes all the time, and redrawing for it would take the focus away.
    const now = JSON.stringify(overview.sources, (key, value) =>
      key === "behind_seconds" ? 0 : value,
    );
    if (now === shown) return;
    shown = now;
    fill(
      sources,
      overview.sources.length > 0
        ? el("div.sources", overview.sources.map(drawSource), more)
        : welcome,
    );
  }, signal);
  return el(
    "div.sheet.stack",
    progress,
    sources,
    el(
      "p.caption.centred",
      "To follow a live site, start the service with ",
      el("code", "--wiki"),
      " or ",
      el("code", "--forum"),
      ".",
    ),
  );
}
