// The dialog that takes an export, whether it is picked or dropped on any page.
import { UNREACHABLE, replied } from "./api.js";
import { field, menu } from "./choices.js";
import { dialog } from "./dialogs.js";
import { button, caption, el, fill, notice, number } from "./dom.js";
import { icon } from "./icons.js";
import { follow, progressBar } from "./jobs.js";
import { overview, refresh, sourceNamed } from "./overview.js";
import { complain, form, toast } from "./states.js";
import { counted, sourceLink } from "./words.js";

const KINDS = [
  ["", "Tell from the file"],
  ["edits", "Wiki edits"],
  ["threads", "Forum threads"],
  ["reviews", "Reviews"],
];
const MEGABYTE = 2 ** 20;
let takeFiles = null;

const nameFor = (file) =>
  file.name
    .split(".")[0]
    .replace(/[^\w-]+/g, "-")
    .replace(/^[_-]+|-+$/g, "")
    .slice(0, 64) || "import";

/** Resolves to the import's job. Unlike fetch, this request tells how much it has sent. */
function upload(fields, node) {
  const [sending, bar] = [new XMLHttpRequest(), progressBar("Uploading")];
  const stop = button("Cancel", () => sending.abort());
  fill(
    node,
    el(
      "div",
      { class: "job stack card" },
      el("div", { class: "row" }, el("h2", { class: "grow" }, "Uploading"), stop),
      bar,
      caption("Keep this tab open until the upload ends."),
    ),
  );
  return new Promise((resolve, reject) => {
    sending.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / (total || 1));
    sending.onload = resolve;
    sending.onerror = () => reject(new Error(UNREACHABLE));
    sending.onabort = () =>
      reject(new Error("The upload was cancelled. Press Import to start again."));
    sending.open("POST", "/api/imports");
    sending.send(fields);
  }).then(() => replied(sending.status, sending.responseText));
}

async function checkFiles(files) {
  for (const file of files) {
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(
          `Cannot read ${file.name}. If it is a folder, zip it, or choose the files in it.`,
        );
      });
  }
  const megabytes = [...files].reduce((sum, file) => sum + file.size, 0) / MEGABYTE;
  if (megabytes > overview.upload_megabytes) {
    throw new Error(
      `An upload may hold ${number(overview.upload_megabytes)} MB. Compress the export, or send it in parts.`,
    );
  }
}

/** `into` names a source to add to. */
export function openImport({ files, into = "" } = {}) {
  const picker = el("input", {
    type: "file",
    name: "input",
    multiple: true,
    required: true,
    onchange: showFiles,
  });
  const chosen = el("strong", {}, "Choose files, or drop them here");
  const name = el("input", {
    name: "source",
    value: into,
    required: true,
    list: "known-sources",
    pattern: "[A-Za-z0-9][\\w.\\-]{0,63}",
    title: "Up to 64 letters, digits, dots, hyphens and underscores",
    autocomplete: "off",
    oninput: () => (into = name.value),
  });
  const known = overview.sources
    .filter(({ type }) => type === "import")
    .map(({ id }) => el("option", { value: id }));
  const outcome = el("div", { class: "stack" });
  const details = form(
    { class: "stack" },
    submit,
    el(
      "label",
      { class: "dropzone" },
      icon("upload"),
      chosen,
      caption("A wiki's XML, a forum's export, or a table of reviews. Archives are fine."),
      picker,
    ),
    field("Queue", name, "A name that exists already adds to that queue, and keeps its verdicts."),
    el("datalist", { id: "known-sources" }, known),
    el(
      "details",
      {},
      el("summary", { class: "soft" }, "If the file is not recognised"),
      el(
        "div",
        { class: "pair" },
        field("It holds", menu(KINDS, "", { name: "kind" })),
        field("Column with the review's text", el("input", { name: "text_column" })),
      ),
    ),
    el("div", { class: "row end" }, el("button", { class: "primary" }, "Import")),
  );
  const drawn = dialog("Import an export", outcome, details);

  function showFiles() {
    const [first, ...others] = picker.files;
    if (!first) return;
    chosen.textContent =
      first.name + (others.length > 0 ? ` and ${number(others.length)} more` : "");
    name.value = into || nameFor(first);
  }

  async function submit(fields) {
    for (const optional of ["kind", "text_column"])
      if (!fields.get(optional)) fields.delete(optional);
    details.hidden = true;
    try {
      await checkFiles(picker.files);
      const job = await follow(await upload(fields, outcome), outcome);
      await refresh();
      finish(sourceNamed(job.source), job.result);
    } catch (error) {
      if (!drawn.open) return complain(error);
      fill(outcome, notice("bad", error.message));
      details.hidden = false;
      details.querySelector("details").open = true;
    }
  }

  function finish(source, { items, notes }) {
    if (!source)
      throw new Error(["The file holds nothing to score. Choose another.", ...notes].join("\n"));
    const done = `Imported ${counted(items, source.kind)} into ${source.id}.`;
    const visit = () => {
      drawn.close();
      if (location.hash === sourceLink(source)) dispatchEvent(new Event("hashchange"));
      else location.hash = sourceLink(source);
    };
    if (!drawn.open) return toast([done, ...notes].join(" "));
    if (notes.length === 0) return (visit(), toast(done));
    const open = button("Open the queue", visit, { class: "primary" });
    fill(
      outcome,
      el("p", {}, done),
      notice("warn", notes.join("\n")),
      el("div", { class: "row end" }, open),
    );
    open.focus();
  }

  takeFiles = (dropped) => {
    picker.files = dropped;
    showFiles();
  };
  drawn.addEventListener("close", () => (takeFiles = null));
  if (files) takeFiles(files);
}

export function acceptDrops() {
  const lit = (on) => document.body.classList.toggle("dragging", on);
  const withFiles = (handle) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    handle(event);
  };
  addEventListener(
    "dragover",
    withFiles(() => lit(true)),
  );
  addEventListener("dragleave", (event) => event.relatedTarget || lit(false));
  addEventListener(
    "drop",
    withFiles(({ dataTransfer: { files } }) => {
      lit(false);
      if (takeFiles) takeFiles(files);
      else openImport({ files });
    }),
  );
}
