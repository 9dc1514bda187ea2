// The service's sources and running jobs, kept fresh for every page.
import { get } from "./api.js";
import { withKind } from "./kinds.js";

const BUSY_MILLISECONDS = 1000;
const IDLE_MILLISECONDS = 5000;
const changes = new EventTarget();
let timer;
let asked = 0;

export const overview = { sources: [], jobs: [], offline: false };

/** A name as the service spells it: composed accents, and single spaces. */
export const normalised = (name) => name.normalize().trim().replace(/\s+/g, " ");

export const sourceNamed = (name) => overview.sources.find(({ id }) => id === normalised(name));

/** Call `listener` now, and after each change until `signal` aborts. */
export function watch(listener, signal) {
  changes.addEventListener("change", listener, { signal });
  listener();
}

function update(news) {
  const before = JSON.stringify(overview);
  if (JSON.stringify(Object.assign(overview, news)) !== before)
    changes.dispatchEvent(new Event("change"));
}

export async function refresh() {
  const mine = ++asked;
  try {
    // In this order, a job that has ended has left its items in the counts.
    const app = await get("/api/app");
    const sources = await Promise.all((await get("/api/sources")).map(withKind));
    if (mine === asked || overview.sources.length < sources.length)
      update({ ...app, sources, offline: false });
  } catch (error) {
    update({ offline: error.message });
    throw error;
  } finally {
    refreshSoon(overview.jobs.length > 0 ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
  }
}

export function refreshSoon(milliseconds = 250) {
  clearTimeout(timer);
  // A failure shows as `overview.offline`.
  timer = setTimeout(() => document.hidden || refresh().catch(() => {}), milliseconds);
}

document.addEventListener("visibilitychange", () => refreshSoon());
