// What the app shows while it waits, when there is nothing, when it fails, and when it asks.
import { button, el, fill } from "./dom.js";
import { icon } from "./icons.js";

const TOAST_MILLISECONDS = 6000;

export const state = (picture, title, text, ...actions) =>
  el(
    "div.state",
    el("span.state-icon", icon(picture)),
    el("h2", title),
    el("p", text),
    el("div.row", actions),
  );

export const loading = (what) =>
  el(
    "div.state.loading",
    { role: "status" },
    el("span.spinner"),
    el("h2", `Loading ${what}`),
    el("p", "If this takes more than a few seconds, reload the page."),
  );

export function failed(error, retry, ...actions) {
  const again = button("Try again", retry, { class: "primary" });
  const drawn = state("alert", "That did not work", error.message, again, actions);
  drawn.role = "alert";
  drawn.classList.add("failed");
  return drawn;
}

/** Fill `node` with what `draw` resolves to, with a wait before it and a way on if it fails. */
export async function load(node, what, draw) {
  const waiting = loading(what);
  fill(node, waiting);
  const drawn = await draw().catch((error) => failed(error, () => load(node, what, draw)));
  if (waiting.parentNode === node) fill(node, drawn);
}

let toastTimer;

/**
 * A passing message, and a function that takes it away. One about a failure, or with something to
 * `show`, stays until it is closed.
 */
export function toast(message, { bad = false, show } = {}) {
  const box = document.getElementById("toast");
  const close = button(icon("close"), () => fill(box), { "aria-label": "Close this message" });
  const offer = show && button("Show it", () => (fill(box), show()), { class: "show" });
  const drawn = el("p", { class: bad && "bad" }, el("span", message), offer, close);
  fill(box, drawn);
  clearTimeout(toastTimer);
  if (!bad && !show) toastTimer = setTimeout(() => fill(box), TOAST_MILLISECONDS);
  return () => drawn.remove();
}

export const complain = (error) => toast(error.message, { bad: true });

/** A button that runs `work` once at a time, and reports its failure until the next try. */
export function action(content, work, attributes = {}) {
  let busy = false;
  let withdraw;
  async function run() {
    if (busy) return;
    drawn.ariaBusy = busy = true;
    withdraw?.();
    try {
      await work();
    } catch (error) {
      withdraw = complain(error);
    }
    drawn.ariaBusy = busy = false;
  }
  const drawn = button(content, run, attributes);
  return drawn;
}

/** A form whose `submit` runs once at a time, and reports its failure until the next try. */
export function form(attributes, submit, ...children) {
  let withdraw;
  async function onsubmit(event) {
    event.preventDefault();
    if (drawn.ariaBusy === "true") return;
    drawn.ariaBusy = true;
    withdraw?.();
    await submit(new FormData(drawn)).catch((error) => (withdraw = complain(error)));
    drawn.ariaBusy = false;
  }
  const drawn = el("form", { ...attributes, onsubmit }, children);
  return drawn;
}

export async function copy(text, what) {
  // Browsers keep the clipboard from pages that come over plain HTTP from another machine.
  if (!navigator.clipboard) throw new Error(`Select the ${what} and copy it by hand.`);
  await navigator.clipboard.writeText(text);
  toast(`Copied the ${what}.`);
}

/** Show a modal dialog, which leaves the page when it closes. */
export function dialog(title, ...content) {
  const close = button(icon("close"), () => drawn.close(), {
    class: "quiet",
    "aria-label": "Close",
  });
  const drawn = el(
    "dialog.card",
    { "aria-label": title, onclose: () => drawn.remove() },
    el("div.stack", el("div.row", el("h2.grow", title), close), content),
  );
  document.body.append(drawn);
  drawn.showModal();
  return drawn;
}

/** Resolves to whether the person goes ahead with something that cannot be undone. */
export function confirmed(title, text, verb = "Remove") {
  const drawn = dialog(
    title,
    el("p", text),
    el(
      "div.row.end",
      button("Cancel", () => drawn.close(), { autofocus: true }),
      button(verb, () => drawn.close("yes"), { class: "danger" }),
    ),
  );
  return new Promise((resolve) =>
    drawn.addEventListener("close", () => resolve(drawn.returnValue === "yes")),
  );
}
