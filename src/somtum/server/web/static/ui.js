// What the views share. Text only ever becomes text nodes, so nothing stored can run as markup.

const token = new URLSearchParams(location.search).get("token");

/** Where the page is: the view, the project and the view's own parameters, kept in the address. */
export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function linkTo(parameters) {
  const given = Object.entries({ project: place().project, ...parameters });
  return `#${new URLSearchParams(given.filter(([, value]) => value))}`;
}

export async function api(path, { method = "GET", body, ...query } = {}) {
  const given = Object.entries({ project: place().project, ...query }).filter(([, value]) => value);
  const response = await fetch(`/api/${path}?${new URLSearchParams(given)}`, {
    method,
    headers: { Authorization: `Bearer ${token}` },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("Somtum is not answering. Run `somtum serve` and open its new address.");
  });
  const content = await response.text();
  if (!response.ok) {
    const message = content.startsWith("{") ? JSON.parse(content).error : content;
    throw Object.assign(new Error(message), { status: response.status });
  }
  return JSON.parse(content);
}

export const onMemory = (id, method = "GET", body = undefined) =>
  api(`memories/${encodeURIComponent(id)}`, { method, body });

/** Kept by app.js: a number that grows whenever the view or project is left, and how to draw the page again. */
export const frame = { viewNumber: 0, redraw: null };

/**
 * Binds an action and its Undo to the project and view on screen now. Call it before the first `await`.
 * `refresh(update)` runs `update` if that view is still there, and otherwise redraws only the same project.
 */
export function here() {
  const chosen = () => document.getElementById("project").value;
  const [project, { viewNumber }] = [place().project || chosen(), frame];
  const bound = (path, options) => api(path, { project, ...options });
  const isShown = () => viewNumber === frame.viewNumber;
  return {
    api: bound,
    onMemory: (id, method = "GET", body = undefined) => bound(`memories/${encodeURIComponent(id)}`, { method, body }),
    isShown,
    refresh: async (update = frame.redraw) => (isShown() ? update() : chosen() === project && frame.redraw()),
  };
}

const pending = new Set();

/** Makes keys wait for `promise`. */
export function track(promise) {
  const ended = promise.catch(() => {}).then(() => pending.delete(ended));
  pending.add(ended);
  return promise.then((value) => value); // A new promise, so that a failure is still reported.
}

export const isSettled = () => pending.size === 0;

export async function settled() {
  while (pending.size) await Promise.all(pending);
}

/** Lets only the latest of several loads finish: `const isLatest = begin(); await …; if (isLatest()) …` */
export function latest() {
  let count = 0;
  return () => {
    const mine = ++count;
    return () => mine === count;
  };
}

/** Loads a view's own styles. Await it at the top of the view's script. */
export const stylesheet = (name) => new Promise((resolve) =>
  document.head.append(h("link", { rel: "stylesheet", href: new URL(name, import.meta.url), onload: resolve, onerror: resolve })));

/** A button or form does not act again until the promise from its handler has ended. */
const oneAtATime = (element, handler) => async (event) => {
  if (element.ariaBusy) return event.preventDefault();
  const result = handler(event);
  if (!(result instanceof Promise)) return;
  element.ariaBusy = "true";
  await track(result.finally(() => { element.ariaBusy = null; }));
};

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    const isAction = name === "onsubmit" || (name === "onclick" && element.matches("button"));
    if (name.startsWith("on")) element.addEventListener(name.slice(2), isAction ? oneAtATime(element, value) : value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const h = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, look) =>
  h("button", { type: "button", class: look, onclick }, label);

export const select = (attributes, options, chosen) =>
  h("select", attributes, Object.entries(options).map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label)));

export const empty = (title, ...advice) =>
  h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, advice));

let toastTimer;
export function toast(message, undo) {
  const box = document.getElementById("toast");
  const undoButton = undo && h("button", { onclick: undo, "aria-keyshortcuts": "u", title: "Key: u" }, "Undo");
  box.replaceChildren(h("span", {}, message), undoButton || "");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), undo ? 60000 : 12000);
}

export const KINDS = {
  decision: "Decision",
  bugfix: "Bug fix",
  learning: "Learning",
  command: "Command",
  file_summary: "File summary",
  other: "Other",
};

export const counted = (number, one, many) => `${number.toLocaleString()} ${number === 1 ? one : many}`;
export const day = (moment) => new Date(moment).toLocaleDateString("en", { dateStyle: "medium" });
export const time = (moment) =>
  new Date(moment).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export const badges = (memory) =>
  h("span", { class: "line" },
    h("span", { class: `kind ${memory.kind}` }, KINDS[memory.kind]),
    memory.pinned && h("span", { class: "kind pinned" }, "Pinned"),
    memory.scope === "global" && h("span", { class: "kind" }, "Global"),
    h("span", { class: "dim" }, day(memory.created_at)),
    memory.label && h("span", { class: "warn" }, memory.label));

export const row = (memory, href = linkTo({ id: memory.id })) =>
  h("a", { class: "row", href, "data-id": memory.id },
    badges(memory),
    h("strong", {}, memory.title),
    memory.gist.replace(/\.$/, "") !== memory.title && h("p", { class: "dim" }, memory.gist));

/** Forget a memory, and offer to undo that. `refresh` runs after each. */
export async function forget(memory, refresh) {
  const origin = here();
  await origin.onMemory(memory.id, "DELETE");
  toast(`Forgot “${memory.title}”`, async () => {
    await origin.onMemory(memory.id, "PATCH", { action: "restore" });
    toast("Restored");
    await origin.refresh(refresh);
  });
  await origin.refresh(refresh);
}

export const column = (title, about, items, ifNone) => h("div", { class: "column stack" },
  h("div", {}, h("h1", {}, title), h("p", { class: "dim" }, about)),
  items.length ? items : h("div", { class: "card" }, ifNone));
