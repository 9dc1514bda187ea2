// Names, counts, dates and addresses, as the app writes them.
import { number } from "./dom.js";

/** "1 edit" and "2 edits", from the plural. */
export const counted = (count, plural) =>
  `${number(count)} ${count === 1 ? plural.slice(0, -1) : plural}`;
export const total = ({ open, judged, closed }) => open + judged + closed;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const spoken = (name) => name.replaceAll("_", " ");
export const when = (seconds) =>
  new Date(seconds * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

const sourcePath = (source) => `/sources/${encodeURIComponent(source.id)}`;
export const sourceApi = (source, rest = "") => `/api${sourcePath(source)}${rest}`;
const LINKED_MEMBERS = 50;
/** The queue, with a group's items before it. */
export const groupLink = (source, members) =>
  sourceLink(
    source,
    "queue",
    members.slice(0, LINKED_MEMBERS).map(([id]) => ["id", id]),
  );
export function sourceLink(source, page = "queue", query = {}) {
  const search = String(new URLSearchParams(query));
  return `#${sourcePath(source)}/${page}${search && "?"}${search}`;
}
