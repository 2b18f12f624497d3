// Unsaved forms. The server keeps them, so they outlast its port and token, and a purge reaches them.
// The browser holds a draft only until the server has it.
import { api } from "./ui.js";

const UNSENT = "unsent draft ";
const PAUSE_MILLISECONDS = 300;
// What this page has typed, which may be newer than the server's answer. Null stands for a discarded draft.
const latest = new Map();
const purged = new Set();
let timer, sending = Promise.resolve();

/** Names the draft of a memory, or else that of a new memory in the project on screen. */
export const draftKey = (memory) =>
  JSON.stringify(memory ? [memory.project_id, memory.id] : [document.getElementById("project").value, ""]);

async function sendOne(key) {
  const [project, id] = JSON.parse(key);
  const unsent = localStorage.getItem(UNSENT + key);
  if (unsent === null) return;
  const draft = JSON.parse(unsent);
  try {
    await api("draft", { method: draft ? "PUT" : "DELETE", body: draft ?? undefined, project, id });
  } catch (error) {
    // A purged memory's draft goes. After any other failure, it waits for the next try.
    if (error.status !== 404) return;
    latest.delete(key);
    purged.add(key);
  }
  if (localStorage.getItem(UNSENT + key) === unsent) localStorage.removeItem(UNSENT + key);
}

const unsentKeys = () =>
  Object.keys(localStorage).filter((name) => name.startsWith(UNSENT)).map((name) => name.slice(UNSENT.length));

/** Resolves once each draft that the browser holds was offered to the server. */
function send() {
  clearTimeout(timer);
  sending = sending.then(() => Promise.all(unsentKeys().map(sendOne)));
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
export function keepDraft(key, draft, report) {
  hold(key, draft);
  clearTimeout(timer);
  timer = setTimeout(async () => {
    await send();
    if (purged.has(key) || latest.get(key) === draft) report?.(stateOf(key));
  }, PAUSE_MILLISECONDS);
}

export function discardDraft(key) {
  hold(key, null);
  return send();
}

export function draftOf(memory) {
  const key = draftKey(memory);
  return latest.has(key) ? latest.get(key) : memory?.draft;
}

export async function draftOfNewMemory() {
  const key = draftKey(null);
  if (!latest.has(key)) {
    const stored = await api("draft", { project: JSON.parse(key)[0] });
    if (latest.has(key)) return stored; // Typing began meanwhile.
    latest.set(key, stored);
  }
  return latest.get(key);
}

for (const key of unsentKeys()) latest.set(key, JSON.parse(localStorage.getItem(UNSENT + key)));
send();
