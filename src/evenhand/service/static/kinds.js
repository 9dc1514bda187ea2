// What the app knows of the kinds. Each has a script, assets/web.js, and may have a web.css.
import { el } from "./dom.js";

/** What stays as it is while the service runs. api/pages.py writes it into the page. */
export const setup = JSON.parse(document.getElementById("setup").textContent);

/** A kind's {name, contents, shipped, styled, settings}. */
export const kindNamed = (kind) => setup.kinds.find(({ name }) => name === kind);

const loading = new Map();
const loaded = new Map();
const extensions = [];

/**
 * The exports of the script of a source's kind:
 * - `iconPath`: SVG path data for a line icon on a 20 by 20 grid;
 * - `question`: what its queue asks of each item;
 * - `urgent`: the tags that the overview counts, each as [tag, tone];
 * - `audited`: a sentence on what the audit changes;
 * - `judge(source)`: gives, or resolves to, its part of the queue. See below;
 * - if it has use for them: `learnt`, a sentence on what retraining learns from; `modelNoun`, its
 *   word for a shipped model; and `filterAdvice(tags)`, a sentence under those tags' filters.
 *
 * A judge has:
 * - `verdicts`: its buttons, each {key, name, tone};
 * - `open(item, {redraw, reload})`: gives `verdict(key)`, which is the verdict's JSON or else null.
 *   It may also give a `view` in place of the item's own, `controls` below it and a `tool` above;
 * - `words(verdict)`: a verdict as [text, tone];
 * - if it has use for them: `spelt(verdict)`, a verdict in full; `row(item, tags)`, a row's two
 *   lines in place of the title and the gist; and `shortcuts`, as in keys.js.
 */
export const kindOf = (source) => loaded.get(source.kind);

/** For a feature's script. `extend(judge, source)` gives a judge that does more than the kind's. */
export const extendJudge = (kind, extend) => extensions.push({ kind, extend });

export async function judgeOf(source) {
  const row = ({ view }) => [view.title, view.gist];
  let judge = { row, ...(await kindOf(source).judge(source)) };
  for (const { kind, extend } of extensions)
    if (kind === source.kind) judge = extend(judge, source);
  return judge;
}

function addStyle(href) {
  return new Promise((onload, onerror) =>
    document.head.append(el("link", { rel: "stylesheet", href, onload, onerror })),
  );
}

async function load(kind) {
  const style = kindNamed(kind).styled && addStyle(`/static/kinds/${kind}/web.css`);
  const [exported] = await Promise.all([import(`/static/kinds/${kind}/web.js`), style]);
  loaded.set(kind, exported);
}

/**
 * The source, once its kind is loaded, so that no page waits for that. One whose kind is missing
 * or broken has an `error`, and leaves the others working.
 */
export async function withKind(source) {
  const { kind } = source;
  if (source.error) return source;
  // A browser does not ask twice for a script that failed.
  if (!loading.has(kind)) loading.set(kind, load(kind).catch(console.error));
  await loading.get(kind);
  const error = `The app's files for ${kind} did not load. Reload the page.`;
  return loaded.has(kind) ? source : { ...source, error };
}

/** All that an export may hold, in words. */
export const anyContents = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
  setup.kinds.map(({ contents }) => contents),
);
