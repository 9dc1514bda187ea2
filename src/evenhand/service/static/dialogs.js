import { button, el } from "./dom.js";
import { icon } from "./icons.js";

/** Show a modal dialog, which leaves the page when it closes. */
export function dialog(title, ...content) {
  const close = button(icon("close"), () => drawn.close(), {
    class: "quiet",
    "aria-label": "Close",
  });
  const drawn = el(
    "dialog",
    { class: "card", "aria-label": title, onclose: () => drawn.remove() },
    el(
      "div",
      { class: "stack" },
      el("div", { class: "row" }, el("h2", { class: "grow" }, title), close),
      content,
    ),
  );
  document.body.append(drawn);
  drawn.showModal();
  return drawn;
}

/** Resolves to whether the person goes ahead with something that cannot be undone. */
export function confirmed(title, text, verb) {
  const drawn = dialog(
    title,
    el("p", {}, text),
    el(
      "div",
      { class: "row end" },
      button("Cancel", () => drawn.close(), { autofocus: true }),
      button(verb, () => drawn.close("yes"), { class: "danger" }),
    ),
  );
  return new Promise((resolve) =>
    drawn.addEventListener("close", () => resolve(drawn.returnValue === "yes")),
  );
}
