// Writing and editing a memory.
import { frame, sender, setAddress } from "./api.js";
import { discardDraft, draftKey, draftOf, keepDraft, putAside } from "./drafts.js";
import { button, done, fill, h, KINDS, select } from "./ui.js";

const TITLE_LENGTH = 80;
const BLANK = { title: "", body: "", kind: "decision", files: [], tags: [] };
const FIELDS = Object.keys(BLANK);
// Files and tags merge item by item, so only these can conflict.
const SINGLE_FIELDS = { title: "title", body: "text", kind: "kind" };
const SEPARATORS = { files: "\n", tags: ", " };
const NOT_KEPT =
  "Only this browser has your draft, since Somtum did not take it. Run `somtum serve` and open " +
  "its new address: on the same port the draft will be there. On another port, copy it from here.";

/** @type {(memory: Wording) => any} */
const wordingOf = (memory) => Object.fromEntries(FIELDS.map((name) => [name, memory[name]]));
const asText = (name, value) => (name in SEPARATORS ? value.join(SEPARATORS[name]) : value.replace(/\r\n?/g, "\n"));
const itemsOf = (name, text) =>
  text
    .split(SEPARATORS[name][0])
    .map((item) => item.trim())
    .filter(Boolean);

function conflictBox(name, mine, theirs, choose) {
  const side = (heading, value, label) =>
    h(
      "div",
      {},
      h("span", { class: "dim" }, heading),
      h("pre", {}, value),
      button(label, () => choose(value === theirs)),
    );
  return h(
    "section",
    { class: "conflict stack", "aria-label": `Conflict in the ${SINGLE_FIELDS[name]}` },
    h("h2", {}, `Two versions of the ${SINGLE_FIELDS[name]}`),
    h("div", { class: "sides" }, side("Yours", mine, "Keep mine"), side("Saved meanwhile", theirs, "Take theirs")),
  );
}

/**
 * `address` gives that of the list, with any more parameters.
 * @param {Memory | null} memory
 */
export function form(memory, address) {
  const [send, key] = [sender(), draftKey(memory)];
  const controls = {
    title: h("input", { name: "title" }),
    body: h("textarea", { name: "body", rows: 8 }),
    kind: select({ name: "kind" }, KINDS),
    files: h("textarea", { name: "files", rows: 2 }),
    tags: h("input", { name: "tags" }),
  };
  const notice = h("p", { class: "notice" });
  const aside = h("div", { class: "notice" });
  const titleHint = h("p", { class: "dim", "aria-live": "polite" });
  const conflicts = h("div", { class: "stack" });
  const problem = h("p", { class: "warn", role: "alert" });
  // The wording that the edit started from. The server applies only what differs from it.
  let base = wordingOf(memory ?? BLANK);

  const isTouched = (name) => controls[name].value !== asText(name, base[name]);

  // An untouched field goes back exactly as it came, even if one of its tags holds a comma.
  /** @returns {any} */
  function typed() {
    const read = (name) => (name in SEPARATORS ? itemsOf(name, controls[name].value) : controls[name].value);
    return Object.fromEntries(FIELDS.map((name) => [name, isTouched(name) ? read(name) : base[name]]));
  }

  function hintAtTitle() {
    const { length } = controls.title.value.trim();
    const follows = length === 0 || (memory?.is_title_derived && !isTouched("title"));
    if (length > TITLE_LENGTH) {
      titleHint.textContent =
        `${length} characters, and a title holds ${TITLE_LENGTH}. ` +
        "It will be shortened, and all of it kept in the text.";
    } else {
      titleHint.textContent = follows ? "The title follows the first line of the text, unless you type another." : "";
    }
  }

  function show(wording) {
    for (const name of FIELDS) controls[name].value = asText(name, wording[name]);
    hintAtTitle();
  }

  function resume(draft) {
    base = { ...(draft.base ?? base) };
    show(draft.typed);
    notice.textContent = "This is your unsaved draft. Save it, or cancel to discard it.";
  }

  function showAside() {
    const { why, draft } = putAside.get(key) ?? {};
    function swap() {
      putAside.set(key, { why: "This was in the form before.", draft: { typed: typed(), base } });
      resume(draft);
      keep();
      showAside();
    }
    fill(aside, draft && [why, h("pre", {}, draft.typed.body || draft.typed.title), button("Swap it in", swap)]);
  }

  function keep() {
    hintAtTitle();
    keepDraft(key, FIELDS.some(isTouched) ? { typed: typed(), base } : null, (state) => {
      if (state === "purged") problem.textContent = "This memory was purged, so no draft of it is kept.";
      else if (state === "unsent") problem.textContent = NOT_KEPT;
      else if (problem.textContent === NOT_KEPT) problem.textContent = "";
    });
  }

  function showConflicts(current) {
    const mine = typed();
    const clashes = (name) => new Set([base[name], mine[name], current[name]]).size === 3;
    conflicts.replaceChildren(
      ...Object.keys(SINGLE_FIELDS)
        .filter(clashes)
        .map((name) => {
          const box = conflictBox(name, mine[name], current[name], (takeTheirs) => {
            base[name] = current[name];
            if (takeTheirs) {
              controls[name].value = asText(name, current[name]);
              putAside.set(key, { why: "You took theirs. This was yours.", draft: { typed: mine, base } });
              showAside();
            }
            box.remove();
            if (!conflicts.children.length) problem.textContent = "";
            (conflicts.querySelector("button") ?? save).focus();
            keep();
          });
          return box;
        }),
    );
    conflicts.querySelector("button")?.focus();
  }

  async function onsubmit(event) {
    event.preventDefault();
    let saved;
    try {
      saved = await (memory
        ? send("PUT memories/", { id: memory.id, body: { ...typed(), base } })
        : send("POST memories", { body: typed() }));
    } catch (error) {
      const isCutOff = [undefined, 401].includes(error.status);
      problem.textContent = isCutOff ? `Not saved. ${NOT_KEPT}` : error.message;
      if (error.status === 409) showConflicts(await send("GET memories/", { id: memory.id }));
      return;
    }
    await close(saved.id);
    await done(`Saved. ${saved.note}`);
  }

  /** If the user has moved on meanwhile, they stay where they are. */
  async function close(id) {
    editor.inert = true;
    await discardDraft(key);
    if (editor.isConnected) setAddress(address({ id }));
  }

  async function cancel() {
    const draft = FIELDS.some(isTouched) && { typed: typed(), base };
    await close(memory?.id);
    if (!draft) return frame.reload();
    const itsForm = address(memory ? { id: memory.id } : { add: "1" });
    return done("Discarded the draft", () => {
      const isSuperseded = Boolean(draftOf(null, key));
      if (isSuperseded) putAside.set(key, { why: "This is the draft that you discarded.", draft });
      else keepDraft(key, draft);
      setAddress(itsForm);
      return done(isSuperseded ? "The draft is back, above your newer one" : "The draft is back");
    });
  }

  const field = (label, control) => h("label", {}, label, control);
  const save = h("button", { class: "primary" }, "Save");
  const editor = h(
    "form",
    { class: "editor padded stack", onsubmit, oninput: keep },
    h("h1", {}, memory ? "Edit this memory" : "A new memory"),
    (memory?.deleted_at || memory?.superseded_by) &&
      h("p", { class: "warn" }, "This memory is forgotten or superseded, so the agent is not told it."),
    notice,
    aside,
    field("Title", controls.title),
    titleHint,
    field("Text, in Markdown", controls.body),
    field("Kind", controls.kind),
    field("Files, one on each line", controls.files),
    field("Tags, with commas between", controls.tags),
    conflicts,
    h("div", { class: "line controls" }, save, button("Cancel", cancel), problem),
  );
  show(base);
  showAside();
  if (draftOf(memory)) resume(draftOf(memory));
  return editor;
}
