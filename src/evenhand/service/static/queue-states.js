// What a queue says when it is empty or at its end, and of an item that has been handled.
import { button, el } from "./dom.js";
import { state } from "./states.js";
import { sourceLink } from "./words.js";

const retrainLink = (source) =>
  el("a.button", { href: sourceLink(source, "model") }, "Retrain from the verdicts");

export function drawEmpty(source, filters) {
  const show = (text, status) => button(text, () => filters.reset(status), { class: "primary" });
  if (filters.narrowed) {
    const everywhere =
      filters.status !== "all" && button("Look in every status", () => filters.widen());
    return state(
      "search",
      "Nothing matches",
      "Try fewer words or filters.",
      show("Clear the filters", filters.status),
      everywhere,
    );
  }
  if (filters.hiding) {
    return state(
      "search",
      "Nothing but what you hide",
      "Any items here are in the groups that are hidden above.",
      button("Stop hiding", () => filters.stopHiding()),
    );
  }
  const toWaiting = show("Go to the waiting items", "open");
  if (filters.status === "judged") {
    return state(
      "check",
      "No verdicts yet",
      `Judge some waiting ${source.kind}, and they gather here.`,
      toWaiting,
    );
  }
  if (filters.status === "closed") {
    return state(
      "check",
      "Nothing is closed",
      "An item is closed when its own site shows it as handled, and nobody here has judged it.",
      toWaiting,
    );
  }
  const next = source.following
    ? `New ${source.kind} appear here as the site gets them.`
    : "Import a newer export for more, or put your verdicts to use.";
  return state(
    "check",
    "Nothing is waiting",
    next,
    filters.status === "open" && show("See every item", "all"),
    retrainLink(source),
  );
}

export function drawEnd(source, feed, restart) {
  const afresh = button("Show the queue afresh", restart, { class: "primary" });
  return feed.ended
    ? state(
        "check",
        "That was the last one",
        "Go back to any that you skipped, or put your verdicts to use.",
        afresh,
        retrainLink(source),
      )
    : state(
        "alert",
        "The next items did not come",
        "Check your connection, then try again.",
        afresh,
      );
}
