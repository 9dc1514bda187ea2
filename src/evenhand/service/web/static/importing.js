// The dialog that takes an export, whether it is picked or dropped on any page.
import { UNREACHABLE, replied } from "./api.js";
import { field } from "./choices.js";
import { dialog } from "./dialogs.js";
import { button, caption, el, fill, notice, number } from "./dom.js";
import { icon } from "./icons.js";
import { drawOptions, dropEmpty, forDialog } from "./import-options.js";
import { follow, progressBar } from "./jobs.js";
import { overview, refresh, sourceNamed } from "./overview.js";
import { form, toast } from "./states.js";
import { counted, sourceLink } from "./words.js";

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
  const options = drawOptions();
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
    field(
      "Queue",
      name,
      "A name that exists already updates that queue. An item with the id of one there replaces it, and needs a new verdict if its text changed. If your ids are row numbers, give each file its own queue.",
    ),
    el("datalist", { id: "known-sources" }, known),
    options,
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
    dropEmpty(fields);
    details.hidden = true;
    try {
      await checkFiles(picker.files);
      const job = await follow(await upload(fields, outcome), outcome);
      await refresh();
      finish(sourceNamed(job.source), job.result.items, job.result.notes.map(forDialog));
    } catch (error) {
      const message = forDialog(error.message);
      if (drawn.open) reopen(notice("bad", message));
      else toast(message, { bad: true });
    }
  }

  function reopen(reason) {
    fill(outcome, reason);
    details.hidden = false;
    options.open = true;
    options.querySelector("summary").focus();
  }

  function finish(source, items, notes) {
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
    const noted = notice("warn", notes.join("\n"));
    const change = button("Change the options", () => reopen(noted));
    fill(outcome, el("p", {}, done), noted, el("div", { class: "row end" }, change, open));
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
