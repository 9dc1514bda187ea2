// Who is staff, among a queue's settings: a list to paste, upload or tick together.
import { get, post } from "/static/api.js";
import { button, caption, el, field, fill } from "/static/dom.js";
import { icon } from "/static/icons.js";
import { settingControls } from "/static/settings.js";
import { action, complain, toast } from "/static/states.js";
import { counted, sourceApi } from "/static/words.js";

async function staffControl({ source, value }) {
  const { repliers, unmatched } = await get(sourceApi(source, "/repliers"));
  const staff = new Set(value);
  const listed = el("div.row", { role: "group", "aria-label": "Your list", tabindex: -1 });
  const typed = el("textarea", { rows: 3, dir: "auto" });
  const entryOf = ({ entry, name }) => entry ?? name;

  const boxes = repliers.map((each) =>
    el("input", {
      type: "checkbox",
      disabled: each.marked,
      onchange: ({ target }) => change(target.checked ? "add" : "delete", entryOf(each)),
    }),
  );

  function drawEntry(entry) {
    return button(
      [el("bdi", entry), unmatched.includes(entry) && el("em", "no match yet"), icon("close")],
      () => (change("delete", entry), listed.focus()),
      { class: "tag chip", "aria-label": `Remove ${entry}` },
    );
  }

  function show() {
    fill(listed, staff.size > 0 ? [...staff].map(drawEntry) : caption("Your list is empty."));
    repliers.forEach((each, at) => (boxes[at].checked = each.marked || staff.has(entryOf(each))));
  }

  function change(how, ...entries) {
    for (const entry of entries) staff[how](entry);
    show();
    listed.dispatchEvent(new Event("change", { bubbles: true }));
  }

  /** The service reads pasted names as it reads a file, so both may be a table. */
  async function add(file) {
    const fields = new FormData();
    fields.append("staff", file);
    const read = await post("/api/staff-lists", fields);
    change("add", ...read.staff);
    return read;
  }

  async function addTyped() {
    if (typed.value.trim()) await add(new File([typed.value], "pasted.txt"));
    typed.value = "";
  }

  async function upload() {
    const [file] = picker.files;
    picker.value = "";
    if (file) toast((await add(file)).notes.join(" "));
  }
  const picker = el("input.unseen", { type: "file", onchange: () => upload().catch(complain) });

  const rows = repliers.map(({ name, threads, marked, sample }, at) =>
    el(
      "li",
      el(
        "label.replier",
        boxes[at],
        el("bdi.clipped", name),
        el("span.caption", counted(threads, "threads")),
        el("bdi.caption.clipped.sample", marked ? "The forum marks them as staff." : sample),
      ),
    ),
  );
  show();
  const node = el(
    "div.halves",
    el(
      "div.stack.staff-list",
      el("h3", "Your list"),
      listed,
      field("Add names", typed, "One on each line, as the forum or its export spells them."),
      el(
        "div.row",
        action("Add", addTyped),
        el("label.button", icon("upload"), "Upload a list", picker),
      ),
    ),
    el(
      "div.stack",
      el("h3", "Who replies most"),
      rows.length > 0 ? el("ul.repliers", rows) : caption("Nobody with a name has replied yet."),
    ),
  );
  // Names that were typed and not added are meant too.
  return { node, value: async () => (await addTyped(), [...staff]) };
}

settingControls["threads.staff"] = staffControl;
