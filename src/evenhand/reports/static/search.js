// Cuts a query into terms, as SQLite does for the app. search.py has cut the items' text.
import { stem } from "./stem.js";

/** Lower case, in which the two Greek sigmas are one, and Latin letters have no accents. */
function folded(letter) {
  const [base] = letter.normalize("NFD");
  const [lower, ...more] = (/[a-z]/i.test(base) ? base : letter).toUpperCase().toLowerCase();
  return more.length > 0 || letter === "ı" ? letter : lower;
}

/**
 * What an item's terms must include: each word, and each phrase in double quotes.
 * `unspaced` is the pattern of the scripts that are searched a character at a time.
 */
export function wantedTerms(query, unspaced) {
  return (query.match(/"[^"]*"|[^\s"]+/g) ?? [])
    .map((part) => part.replace(new RegExp(unspaced, "g"), " $& ").replace(/[\u0300-\u0331]/g, ""))
    .map((part) => part.match(/[\p{L}\p{N}]+/gu)?.map((word) => [...word].map(folded).join("")))
    .filter(Boolean)
    .map((words) => ` ${words.map(stem).join(" ")} `);
}
