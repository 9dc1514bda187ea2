// Private items: their mark, and downloads that leave them out unless they are asked for.
import { el, pick } from "./dom.js";
import { download, icon } from "./icons.js";
import { counted } from "./words.js";

export const privateMark = () =>
  el("span.private-mark", { title: "Private" }, icon("lock"), el("span.unseen", "Private: "));

export const privateNote = () =>
  el(
    "p.private-note",
    icon("lock"),
    "Private, in whole or in part. It stays out of studies, and of downloads unless you ask.",
  );

/** A download's button. If it could hold some private items, each visit starts without them. */
export function guardedDownload(href, text, count, plural) {
  const link = download(href, text);
  if (!count) return link;
  const onchange = ({ target }) => (link.search = target.checked ? "include_private=true" : "");
  const label = `Include ${counted(count, `private ${plural}`)}`;
  return el("div.row", link, pick({ type: "checkbox", onchange }, label));
}
