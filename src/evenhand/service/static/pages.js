// Which pages there are. A feature's script, FEATURE/static/FEATURE.js, adds its own.
// A `page` is an async function of {source, id, query, signal, reload} that gives its content.
import { auditPage } from "./audit.js";
import { homePage } from "./home.js";
import { setup } from "./kinds.js";
import { modelPage } from "./model.js";
import { queuePage } from "./queue.js";
import { settingsPage } from "./settings.js";
import { summaryPage } from "./summary.js";

const tabs = [
  { name: "queue", page: queuePage },
  { name: "summary", page: summaryPage },
  { name: "model", page: modelPage },
  { name: "audit", page: auditPage },
  {
    name: "settings",
    kinds: setup.kinds.filter(({ settings }) => settings.length > 0).map(({ name }) => name),
    page: settingsPage,
  },
];
export const pages = [{ name: "", title: "Overview", page: homePage }];

export const tabsOf = (source) => tabs.filter(({ kinds }) => kinds?.includes(source.kind) ?? true);

/** A tab {name, kinds, page} at #/sources/SOURCE/NAME/ID, which follows the tab named `after`. */
export function addTab(tab, { after }) {
  tabs.splice(tabs.findIndex(({ name }) => name === after) + 1, 0, tab);
}

/**
 * A page {name, title, page} at #/NAME/ID. With an `iconPath`, the sidebar links to it. One that is
 * `alone` has no sidebar.
 */
export function addPage(page) {
  pages.push(page);
}
