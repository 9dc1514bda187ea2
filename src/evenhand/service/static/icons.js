// Line icons on a 20 by 20 grid, and the controls that always have one.
import { el } from "./dom.js";

const TYPING_MILLISECONDS = 200;
const PATHS = {
  home: "M3.5 3.5h5v5h-5zM11.5 3.5h5v5h-5zM3.5 11.5h5v5h-5zM11.5 11.5h5v5h-5z",
  upload: "M10 13V3.5M6.5 7L10 3.5 13.5 7M3.5 12.5v4h13v-4",
  download: "M10 3.5V13M6.5 9.5L10 13l3.5-3.5M3.5 12.5v4h13v-4",
  search: "M9 3.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM13 13l3.5 3.5",
  filter: "M3.5 5.5h13M6 10h8M8.5 14.5h3",
  check: "M4.5 10.5L8 14l7.5-8",
  close: "M5.5 5.5l9 9M14.5 5.5l-9 9",
  undo: "M7 4L3.5 7.5 7 11M3.5 7.5H12a4.25 4.25 0 010 8.5H8",
  back: "M12 4.5L6.5 10l5.5 5.5",
  up: "M5 12.5l5-5 5 5",
  down: "M5 7.5l5 5 5-5",
  outside: "M8.5 4.5h-4v11h11v-4M11.5 4H16v4.5M16 4l-6.5 6.5",
  link: "M8 12l4-4M9 6l1.2-1.2a3.5 3.5 0 015 5L14 11M11 14l-1.2 1.2a3.5 3.5 0 01-5-5L6 9",
  keys: "M2.5 5.5h15v9h-15zM6 8.5h.01M10 8.5h.01M14 8.5h.01M7 11.5h6",
  alert: "M10 3.5l7.5 13h-15zM10 8.5v3.2M10 14.1v.01",
  scales: "M10 3.5v13M6.5 16.5h7M4.5 6h11M4.5 6l-2.3 5.5h4.6zM15.5 6l-2.3 5.5h4.6z",
  lock: "M5 9h10v7.5H5zM7 9V6.5a3 3 0 016 0V9",
  sheet: "M5 3h10v14H5zM7.5 7h5M7.5 10h5M7.5 13h3",
};

export const drawIcon = (path) =>
  el("svg:svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, el("svg:path", { d: path }));

export const icon = (name) => drawIcon(PATHS[name]);

export const download = (href, text) => el("a.button", { href }, icon("download"), text);

/** Its `input`, and the `node` to show. `onSearch` is called when the typing pauses. */
export function searchBox(attributes, onSearch) {
  let timer;
  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(onSearch, TYPING_MILLISECONDS);
  }
  const input = el("input", { type: "search", maxlength: 200, oninput, ...attributes });
  return { input, node: el("div.search", icon("search"), input) };
}
