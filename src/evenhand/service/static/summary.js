// A source's summary, whose bars lead to the items behind them.
import { get, post } from "./api.js";
import { button, el, fill } from "./dom.js";
import { follow, unfinished } from "./jobs.js";
import { sourceNamed } from "./overview.js";
import { drawPanels } from "./panels.js";
import { guardedDownload } from "./private.js";
import { failed } from "./states.js";
import { counted, groupLink, sourceApi, sourceLink, when } from "./words.js";

export async function summaryPage({ source, signal }) {
  const node = el("div.sheet.stack");

  function drillDown(...names) {
    const known = Object.values(sourceNamed(source.id).tags).flatMap(Object.keys);
    const tag = names.find((name) => known.includes(name)) ?? names[0];
    location.hash = sourceLink(source, "queue", { status: "all", tag });
  }

  const onGroup = ({ members }) => (location.hash = groupLink(source, members));

  async function show(job) {
    try {
      job ??= await post(sourceApi(source, "/summary"));
      const { result, created } = await follow(job, node, signal);
      const again = button("Summarise again", () => show(), { class: "quiet" });
      const report = guardedDownload(
        sourceApi(source, "/report.html"),
        "Download the report",
        sourceNamed(source.id).private,
        source.kind,
      );
      const made = el(
        "p.caption.grow",
        `Every item, as of ${when(created)}. `,
        result.judged > 0
          ? `It counts ${counted(result.judged, "verdicts")} by people, and the model's scores for the rest.`
          : "Nothing is judged yet, so these are the model's scores.",
      );
      fill(
        node,
        el("div.row", made, again, report),
        drawPanels(result.panels, { onTag: drillDown, onGroup }),
      );
    } catch (error) {
      fill(
        node,
        failed(error, () => show()),
      );
    }
  }

  const { job, stale } = await get(sourceApi(source, "/latest/summary"));
  show(unfinished(job) || (job?.status === "done" && !stale) ? job : null);
  return node;
}
