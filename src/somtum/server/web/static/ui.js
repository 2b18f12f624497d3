// What the views share. Text only ever becomes text nodes, so nothing stored can run as markup.
import { frame, linkTo, track } from "./api.js";
import { noteAnotherPage, pagesShown } from "./spots.js";

const TAGS = new Set("p br em strong mark code pre a ul ol li h2 h3 h4 h5 h6 table thead tbody tr th td".split(" "));

export const KINDS = {
  decision: "Decision",
  bugfix: "Bug fix",
  learning: "Learning",
  command: "Command",
  file_summary: "File summary",
  other: "Other",
};
export const AGENTS = {
  "claude-code": "Claude Code",
  codex: "Codex",
  copilot: "Copilot CLI",
  gemini: "Gemini CLI",
  opencode: "OpenCode",
  cursor: "Cursor",
};

/** A button or form does not act again until the promise from its handler has ended. */
const oneAtATime = (element, handler) => async (event) => {
  if (element.ariaBusy) return event.preventDefault();
  const result = handler(event);
  if (!(result instanceof Promise)) return;
  element.ariaBusy = "true";
  await track(result.finally(() => element.removeAttribute("aria-busy")));
};

/** Children may be nested lists, and what is false or empty is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    const isAction = name === "onsubmit" || (name === "onclick" && element.matches("button"));
    if (name.startsWith("on")) element.addEventListener(name.slice(2), isAction ? oneAtATime(element, value) : value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes?: object, ...children: any[]) => HTMLElementTagNameMap[Tag]} */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: object, ...children: any[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {Tree} node What the server makes of Markdown and of marked text. */
export function rendered(node) {
  if (typeof node === "string") return node;
  const link = node.href && { href: node.href, title: node.href, rel: "noreferrer", target: "_blank" };
  const element = document.createElement(TAGS.has(node.tag) ? node.tag : "span");
  return build(element, { ...link, start: node.start, value: node.value }, node.children.map(rendered));
}

export const keyed = (key) => key && { "aria-keyshortcuts": key, title: `Key: ${key}` };
export const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);
export const link = (href, ...children) => h("a", { href }, children);
export const line = (...children) => h("div", { class: "line" }, children);
export const card = (...children) => h("section", { class: "card" }, children);
export const heading = (title, ...more) => h("div", { class: "heading line" }, h("h2", {}, title), more);
export const dim = (...children) => h("p", { class: "dim" }, children);
export const warn = (text) => text && h("span", { class: "warn" }, text);
export const badge = (text, look = "") => text && h("span", { class: `kind ${look}` }, text);
export const code = (text) => h("code", {}, text);
export const facts = (...values) => h("span", { class: "dim" }, values.filter(Boolean).join(" · "));
export const empty = (title, ...advice) => h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, advice));
export const pageTitle = (title, ...about) => h("div", {}, h("h1", {}, title), dim(about));
export const counted = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;
export const day = (moment) => new Date(moment).toLocaleDateString("en", { dateStyle: "medium" });
export const time = (moment) => new Date(moment).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export function select(attributes, options, chosen = "") {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select", attributes, Object.entries(options).map(option));
}

export const searchBox = (label, placeholder) =>
  h("input", { name: "q", type: "search", placeholder: `${placeholder}  ( / )`, "aria-label": label, ...keyed("/") });

/** Makes each named control in `bar` show its value, leaving the caret alone in one that does. */
export function showValues(bar, values) {
  for (const control of bar.querySelectorAll("[name]")) {
    const value = values[control.name] ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
  }
}

/**
 * A view that is built afresh for each address.
 * @param {() => Promise<any[]>} parts
 * @returns {View}
 */
export function columnView(parts, look = "column") {
  const element = h("div", { class: `${look} stack` });
  async function load() {
    const children = await parts();
    return () => fill(element, children);
  }
  return { element, load };
}

/** Adds as many pages to `list` as the user had here. `addPage` appends one, and says whether more follow. */
export async function paged(list, addPage, label = "Show more") {
  async function showMore() {
    const before = list.querySelectorAll("[data-key]").length;
    if (await addPage()) list.append(more);
    else more.remove();
    noteAnotherPage();
    list.querySelectorAll("[data-key]")[before]?.focus({ preventScroll: true });
  }
  const more = button(label, showMore, { class: "more" });
  let hasMore = true;
  for (let page = pagesShown(); page && hasMore; page--) hasMore = await addPage();
  if (hasMore) list.append(more);
  return list;
}

let toastTimer;
const toastBox = document.getElementById("toast");
// The page gives up this much of its height, so that the toast covers nothing.
const makeRoom = () => document.body.style.setProperty("--toast", `${toastBox.offsetHeight}px`);
new ResizeObserver(() => requestAnimationFrame(makeRoom)).observe(toastBox);

export function toast(message, undo = undefined) {
  const close = () => fill(toastBox);
  const closer = button("", close, { class: "close", "aria-label": "Close the message" });
  fill(toastBox, h("span", {}, message), undo && button("Undo", undo, keyed("u")), closer);
  makeRoom();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(close, undo ? 60_000 : 20_000);
}

/** Reports a change, and paints whatever is on screen again, since any row may have changed with it. */
export function done(message, undo = undefined) {
  toast(message.trim(), undo);
  return frame.reload();
}

export function copyButton(text, what) {
  async function copy() {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}`);
  }
  return button("Copy", copy, { "aria-label": `Copy ${what}` });
}

/** @param {MemoryRow} memory */
export const badges = (memory) =>
  line(
    memory.is_dead_end ? badge("Dead end", "bugfix") : badge(KINDS[memory.kind], memory.kind),
    memory.pinned && badge("Pinned", "pinned"),
    memory.scope === "global" && badge("Global"),
    facts(day(memory.created_at)),
    warn(memory.label),
  );

export const rowLink = (key, href, ...children) => h("a", { class: "row", href, "data-key": key }, children);

/** @param {MemoryRow} memory */
export function memoryRow(memory, href = linkTo("memories", { id: memory.id })) {
  const title = memory.is_dead_end ? memory.title.replace(/^Dead end: /, "") : memory.title;
  const gist = memory.gist && ![memory.title, `${memory.title}.`].includes(memory.gist) && dim(memory.gist);
  return rowLink(memory.id, href, badges(memory), h("strong", {}, title), gist);
}

/**
 * A small form that takes the place of `buttons`. What is typed outlasts a reload, under `name`.
 * `save` sends the text, and gives the arguments of `done`.
 */
export function textForm({ name, label, initial = "", buttons, save }) {
  const draft = sessionStorage.getItem(name);
  const oninput = () => sessionStorage.setItem(name, text.value);
  const text = h("textarea", { name, rows: 3, required: true, oninput }, draft ?? initial);
  function setOpen(isOpen) {
    [form.hidden, buttons.hidden] = [!isOpen, isOpen];
    (isOpen ? text : buttons.querySelector("button")).focus();
  }
  function cancel() {
    const typed = text.value;
    sessionStorage.removeItem(name);
    text.value = initial;
    setOpen(false);
    if (typed === initial) return;
    toast("Discarded what you typed", () => {
      sessionStorage.setItem(name, [sessionStorage.getItem(name), typed].filter(Boolean).join("\n\n"));
      return done("It is back");
    });
  }
  async function onsubmit(event) {
    event.preventDefault();
    try {
      const [message, undo] = await save(text.value);
      sessionStorage.removeItem(name);
      await done(message, undo);
    } catch (error) {
      await (error.status ? done : toast)(`Not saved. ${error.message}`);
    }
  }
  const controls = line(h("button", { class: "primary" }, "Save"), button("Cancel", cancel));
  const form = h("form", { class: "stack", hidden: draft === null, onsubmit }, h("label", {}, label, text), controls);
  buttons.hidden = draft !== null;
  return { form, open: () => setOpen(true) };
}
