// Controls for picking one of a few options.
import { button, el } from "./dom.js";

/** Joined buttons, of which one is pressed. An option is [value, content, tone]. */
export function toggles(label, options, value, onChange, { clearable = false } = {}) {
  const buttons = options.map(([own, content, tone]) =>
    button(content, (click) => choose(own === value && clearable ? null : own, click), {
      class: tone && `press-${tone}`,
    }),
  );
  const show = () => buttons.forEach((each, at) => (each.ariaPressed = options[at][0] === value));
  function choose(next, click) {
    value = next;
    show();
    onChange(next, click);
  }
  show();
  return el("div", { class: "toggles", role: "group", "aria-label": label }, buttons);
}

/** A menu. An option is [value, text]. */
export function menu(options, value, attributes = {}) {
  const drawn = options.map(([own, text]) =>
    el("option", { value: own, selected: own === value }, text),
  );
  return el("select", attributes, drawn);
}

/** A control with its name above it, and any hint below. */
export const field = (name, control, hint) =>
  el(
    "div",
    { class: "field" },
    el("label", {}, el("span", {}, name), control),
    hint && el("small", {}, hint),
  );
