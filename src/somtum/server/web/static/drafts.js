// Unsaved forms. The server keeps them, so they outlast its port and token, and a purge reaches them.
// The browser holds a draft only until the server has it.
import { frame, linkTo, request } from "./api.js";
import { copyButton, fill, h, line, link, warn } from "./ui.js";

const UNSENT = "unsent draft ";
const PAUSE_MILLISECONDS = 300;
// What this page has typed, which may be newer than the server's answer. Null stands for a discarded draft.
const latest = new Map();
const purged = new Set();
/** @type {Map<string, { why: string, draft: Draft }>} Text that other text took the place of in a form. */
export const putAside = new Map();
let timer;
let sending = Promise.resolve();

/** Names the draft of a memory, or else that of a new memory in the project on screen. */
export const draftKey = (memory) => JSON.stringify(memory ? [memory.project_id, memory.id] : [frame.project, ""]);

async function sendOne(key) {
  const [project, id] = JSON.parse(key);
  const unsent = localStorage.getItem(UNSENT + key);
  if (unsent === null) return;
  const draft = JSON.parse(unsent);
  try {
    await request(draft ? "PUT draft" : "DELETE draft", { body: draft ?? undefined, project, id });
  } catch (error) {
    // A purged memory's draft goes. After any other failure, it waits for the next try.
    if (error.status !== 404) return;
    latest.delete(key);
    putAside.delete(key);
    purged.add(key);
  }
  if (localStorage.getItem(UNSENT + key) === unsent) localStorage.removeItem(UNSENT + key);
}

const unsentKeys = () =>
  Object.keys(localStorage)
    .filter((name) => name.startsWith(UNSENT))
    .map((name) => name.slice(UNSENT.length));

/** Below every view, since without the server a draft's own form may never open again. */
function showUnsent() {
  function shown(key) {
    const [project, id] = JSON.parse(key);
    const { typed } = JSON.parse(localStorage.getItem(UNSENT + key)) ?? {};
    const text = typed && [typed.title, typed.body].filter(Boolean).join("\n\n");
    const form = link(linkTo("memories", { project, id, add: !id && "1" }), "Open its form");
    return (
      typed &&
      h(
        "div",
        { class: "card padded" },
        line(warn("Somtum has not taken this draft."), form, copyButton(text, "the draft")),
        h("pre", {}, text),
      )
    );
  }
  fill(document.getElementById("unsent"), unsentKeys().map(shown));
}

/** Resolves once each draft that the browser holds was offered to the server. */
function send() {
  clearTimeout(timer);
  sending = sending.then(() => Promise.all(unsentKeys().map(sendOne))).then(showUnsent);
  return sending;
}

function hold(key, draft) {
  latest.set(key, draft);
  localStorage.setItem(UNSENT + key, JSON.stringify(draft));
}

function stateOf(key) {
  if (purged.has(key)) return "purged";
  return localStorage.getItem(UNSENT + key) === null ? "kept" : "unsent";
}

/** After a pause in the typing, `report` is told whether the draft is "kept", "unsent" or "purged". */
export function keepDraft(key, draft, report = undefined) {
  hold(key, draft);
  clearTimeout(timer);
  timer = setTimeout(async () => {
    await send();
    if (purged.has(key) || latest.get(key) === draft) report?.(stateOf(key));
  }, PAUSE_MILLISECONDS);
}

export function discardDraft(key) {
  hold(key, null);
  putAside.delete(key);
  return send();
}

/** @type {(memory: Memory | null, key?: string) => Draft | undefined} */
export function draftOf(memory, key = draftKey(memory)) {
  return latest.has(key) ? latest.get(key) : memory?.draft;
}

/** Takes the server's draft, unless this page has typed one. */
export function noteStored(key, draft) {
  if (draft && !latest.has(key)) latest.set(key, draft);
}

for (const key of unsentKeys()) latest.set(key, JSON.parse(localStorage.getItem(UNSENT + key)));
send();
