// The list of memories with its filters, beside the chosen one.
import { detail } from "./detail.js";
import { form } from "./form.js";
import { KINDS, api, button, counted, empty, h, linkTo, onMemory, place, row, select } from "./ui.js";

const STATES = { "": "Live", pinned: "Pinned", superseded: "Superseded", forgotten: "Forgotten", all: "Any state" };
const FILTERS = ["q", "kind", "state", "file", "tag", "branch", "session_id"];

const filters = () => Object.fromEntries(FILTERS.map((name) => [name, place()[name] ?? ""]));
const nothingHere = () => Object.values(filters()).some(Boolean)
  ? empty("Nothing matches", "Try other words, or ", h("a", { href: linkTo({}) }, "clear the filters"), ".")
  : empty("No memories yet", "Run ", h("code", {}, "somtum init"), " in your project and work as usual, or add one here.");

export async function memories() {
  const list = h("section", { class: "list card", "aria-label": "Memories" });
  const pane = h("section", { class: "detail card", "aria-label": "The chosen memory" });
  const word = (name) => h("input", { name, placeholder: name, "aria-label": `Filter by ${name}` });
  const bar = h("div", { class: "filters", role: "search", oninput: onFilter },
    h("input", { name: "q", type: "search", placeholder: "Search  ( / )", "aria-label": "Search", "aria-keyshortcuts": "/" }),
    select({ name: "kind", "aria-label": "Filter by kind" }, { "": "Any kind", ...KINDS }),
    select({ name: "state", "aria-label": "Filter by state" }, STATES),
    ["file", "tag", "branch"].map(word),
    h("button", { class: "primary", "aria-keyshortcuts": "n", onclick: add }, "Add a memory"));
  const view = h("div", { class: "memories stack" }, bar, h("div", { class: "split" }, list, pane));
  let listed, timer, listing = 0, showing = 0;

  function onFilter({ target }) {
    history.replaceState(null, "", linkTo({ ...filters(), [target.name]: target.value }));
    clearTimeout(timer);
    timer = setTimeout(refresh, 120);
  }

  async function fill(offset = 0) {
    const mine = ++listing;
    listed = JSON.stringify(filters());
    const found = await api("memories", { ...filters(), offset });
    if (mine !== listing) return;
    if (!offset) {
      const count = counted(found.total, "memory", "memories") + (place().session_id ? " of one conversation" : "");
      list.replaceChildren(found.total ? h("p", { class: "count dim" }, count) : nothingHere());
    }
    list.querySelector(".more")?.remove();
    list.append(...found.memories.map((memory) => row(memory, linkTo({ ...filters(), id: memory.id }))));
    const shown = offset + found.memories.length;
    if (shown < found.total) list.append(button("Show more", () => fill(shown), "more"));
  }

  async function show() {
    const mine = ++showing;
    const id = place().id ?? list.querySelector(".row")?.dataset.id;
    view.classList.toggle("open", Boolean(place().id));
    for (const each of list.querySelectorAll(".row")) each.ariaCurrent = each.dataset.id === id ? "true" : null;
    const memory = id && (await onMemory(id));
    if (mine !== showing) return;
    const hint = empty("Keys", "/ search · j and k move · n add · e edit · p pin · f forget");
    pane.replaceChildren(memory ? detail(memory, linkTo(filters()), changed) : hint);
  }

  async function refresh() {
    await fill();
    await show();
  }

  function changed(memory) {
    if (memory) history.replaceState(null, "", linkTo({ ...filters(), id: memory.id }));
    return refresh();
  }

  function add() {
    showing++;
    view.classList.add("open");
    pane.replaceChildren(form(null, changed));
    pane.querySelector("input").focus();
  }

  view.follow = () => {
    for (const control of bar.querySelectorAll("[name]")) control.value = filters()[control.name];
    return listed === JSON.stringify(filters()) ? show() : refresh();
  };
  await view.follow();
  return view;
}
