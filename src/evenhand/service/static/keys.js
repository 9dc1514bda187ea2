// Single-key shortcuts, and the dialog that lists them.
import { caption, el } from "./dom.js";
import { dialog } from "./states.js";

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";
const SHOWN = { ArrowDown: "↓", ArrowUp: "↑", PageDown: "Page Down", PageUp: "Page Up" };
const NOT_LATIN = /[^\p{ASCII}\p{Script=Latin}]|^Process$/u;
const bindings = new Set();

export const kbd = (key) => el("kbd", { "aria-hidden": "true" }, SHOWN[key] ?? key.toUpperCase());

/** A shortcut is {keys, name, run, repeats}. It lasts until `signal` aborts. */
export function bindKeys(shortcuts, signal) {
  for (const shortcut of shortcuts) bindings.add(shortcut);
  signal?.addEventListener("abort", () =>
    shortcuts.forEach((shortcut) => bindings.delete(shortcut)),
  );
}

export function showKeys() {
  const rows = [...bindings].map(({ keys, name }) =>
    el(
      "tr",
      el("td", name),
      el(
        "td",
        keys.map((key) => el("kbd", SHOWN[key] ?? key.toUpperCase())),
      ),
    ),
  );
  const enabled = el("input", {
    type: "checkbox",
    checked: localStorage.shortcuts !== "off",
    onchange: () => (localStorage.shortcuts = enabled.checked ? "on" : "off"),
  });
  dialog(
    "Keyboard shortcuts",
    el("table.shortcuts", el("tbody", rows)),
    rows.length < 2 && caption("A queue has more: open one, and press ? again."),
    el("label.row", enabled, "Use single-key shortcuts"),
  );
}

/**
 * What a key means. A Latin layout, such as Dvorak, is taken at its letters. Where a layout has no
 * such letters, or has its digits under Shift as AZERTY does, a key is what QWERTY has in its place.
 */
function meaning(event) {
  const { key, code, shiftKey } = event;
  const [, letter, digit] = /^(?:Key(.)|Digit(.))$/.exec(code) ?? [];
  if (event.getModifierState("AltGraph")) return key;
  if (digit && !shiftKey) return digit;
  if (letter && NOT_LATIN.test(key)) return letter;
  // Cyrillic and Hebrew layouts have their full stop there.
  if (code === "Slash" && (NOT_LATIN.test(key) || ".,".includes(key))) return shiftKey ? "?" : "/";
  return key;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || localStorage.shortcuts === "off") return;
  if (document.querySelector("dialog[open], :popover-open")) return;
  if (event.target.matches(TYPING)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const pressed = meaning(event).toLowerCase();
  const shortcut = [...bindings].find(({ keys }) =>
    keys.some((key) => key.toLowerCase() === pressed),
  );
  if (!shortcut) return;
  event.preventDefault();
  // A key that is held down must not judge a whole page.
  if (!event.repeat || shortcut.repeats) shortcut.run();
});

bindKeys([{ keys: ["?"], name: "Show these shortcuts", run: showKeys }]);
