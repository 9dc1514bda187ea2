// The dialog that takes an export, whether it is picked or dropped on any page.
import { UNREACHABLE, notesOf, replied } from "./api.js";
import { button, caption, el, fill, number } from "./dom.js";
import { icon } from "./icons.js";
import { NameField, drawNotes, drawOptions, dropEmpty, inDialogWords } from "./import-fields.js";
import { drawJob, follow, progressBar } from "./jobs.js";
import { anyContents } from "./kinds.js";
import { overview, refresh, sourceNamed } from "./overview.js";
import { dialog, form, toast } from "./states.js";
import { capital, counted, sourceLink } from "./words.js";

const MEGABYTE = 2 ** 20;
const CANCELLED = "The import was cancelled, and nothing was stored. Press Import to start again.";
let takeFiles = null;

/** Resolves to the import's job. Unlike fetch, this request tells how much it has sent. */
function upload(fields, node) {
  const [sending, bar] = [new XMLHttpRequest(), progressBar("Uploading")];
  const stop = button("Cancel", () => sending.abort());
  fill(node, drawJob("Uploading", stop, bar, caption("Keep this tab open until the upload ends.")));
  return new Promise((resolve, reject) => {
    sending.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / (total || 1));
    // The service starts on a whole upload, whether or not anyone waits for its reply.
    sending.upload.onload = () => (stop.disabled = true);
    sending.onload = resolve;
    sending.onerror = () => reject(new Error(UNREACHABLE));
    sending.onabort = () => reject(new Error(CANCELLED));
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

function reasonsFor({ message, details, job }) {
  if (job?.status === "cancelled") return [{ text: CANCELLED }];
  return details ? [...details, { text: "Nothing was imported." }] : [{ text: message }];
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
  const chosen = el("strong", "Choose files, or drop them here");
  const closed = new AbortController();
  const name = new NameField(into, closed.signal);
  const outcome = el("div.stack");
  const options = drawOptions();
  const order = form(
    { class: "stack" },
    submit,
    el(
      "label.dropzone",
      icon("upload"),
      chosen,
      caption(`${capital(anyContents)}. Archives are fine.`),
      picker,
    ),
    name.node,
    options,
    el("div.row.end", el("button.primary", "Import")),
  );
  const drawn = dialog("Import an export", outcome, order);

  function showFiles() {
    const [first, ...others] = picker.files;
    if (!first) return;
    chosen.textContent =
      first.name + (others.length > 0 ? ` and ${number(others.length)} more` : "");
    name.suggest(first);
  }

  async function submit(fields) {
    dropEmpty(fields);
    fields.set("new", name.isNew);
    order.hidden = true;
    try {
      await checkFiles(picker.files);
      const job = await follow(await upload(fields, outcome), outcome);
      await refresh();
      finish(sourceNamed(job.source), job.result);
    } catch (error) {
      // The name may have been taken meanwhile. A failure to look shows in the sidebar.
      await refresh().catch(() => {});
      refuse(reasonsFor(error));
    }
  }

  function pick(option, value) {
    order.elements[option].value = value;
    order.requestSubmit();
  }

  function refuse(notes) {
    if (!drawn.open) return toast(notes.map(inDialogWords).join("\n"), { bad: true });
    reopen(drawNotes("bad", notes, pick));
    outcome.querySelector("button")?.focus();
  }

  function reopen(reason) {
    fill(outcome, reason);
    order.hidden = false;
    options.open = true;
    options.querySelector("summary").focus();
  }

  function finish(source, result) {
    const notes = notesOf(result);
    if (!source)
      return refuse([{ text: "The file holds nothing to score. Choose another." }, ...notes]);
    const done = `Imported ${counted(result.items, source.kind)} into ${source.id}.`;
    const visit = () => {
      drawn.close();
      if (location.hash === sourceLink(source)) dispatchEvent(new Event("hashchange"));
      else location.hash = sourceLink(source);
    };
    if (!drawn.open) return toast([done, ...notes.map(inDialogWords)].join(" "));
    const open = button("Open the queue", visit, { class: "primary" });
    // The first note says what was read.
    const plain = notes.filter(({ text }, at) => at === 0 || result.remarks.includes(text));
    const warnings = notes.filter((note) => !plain.includes(note));
    const noted = [drawNotes("plain", plain, pick), drawNotes("warn", warnings, pick)];
    const change = button("Change the options", () => reopen(noted));
    name.choose(source.id);
    fill(outcome, el("p", done), noted, el("div.row.end", change, open));
    open.focus();
  }

  takeFiles = (dropped) => {
    picker.files = dropped;
    showFiles();
  };
  drawn.addEventListener("close", () => ((takeFiles = null), closed.abort()));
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
