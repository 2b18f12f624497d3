// The list of memories with its filters, beside the chosen one.
import { detail } from "./detail.js";
import { draftOfNewMemory } from "./drafts.js";
import { form } from "./form.js";
import { memoryList } from "./memory_list.js";
import { KINDS, empty, h, here, latest, linkTo, place, select, track } from "./ui.js";

const STATES = { "": "Live", pinned: "Pinned", superseded: "Superseded", forgotten: "Forgotten", all: "Any state" };
const FILTERS = ["q", "kind", "state", "file", "tag", "branch", "session_id"];
const KEYS = "/ search · j and k move · n add · e edit · p pin · f forget · u undo · x select · a select all";
// A longer memory is loaded only when it is chosen.
const LONGEST_PREVIEW = 1500;
const TYPING_PAUSE_MILLISECONDS = 120;

const filters = () => Object.fromEntries(FILTERS.map((name) => [name, place()[name] ?? ""]));

export async function memories() {
  const origin = here();
  const list = memoryList(refresh);
  const pane = h("section", { class: "detail card", "aria-label": "The chosen memory", tabindex: -1 });
  const word = (name) => h("input", { name, placeholder: name, "aria-label": `Filter by ${name}` });
  const addButton = h("button", { class: "primary", "aria-keyshortcuts": "n", onclick: add }, "Add a memory");
  const bar = h("div", { class: "filters", role: "search", oninput: (event) => track(onFilter(event)) },
    h("input", { name: "q", type: "search", placeholder: "Search  ( / )", "aria-label": "Search", "aria-keyshortcuts": "/" }),
    select({ name: "kind", "aria-label": "Filter by kind" }, { "": "Any kind", ...KINDS }),
    select({ name: "state", "aria-label": "Filter by state" }, STATES),
    ["file", "tag", "branch"].map(word),
    addButton);
  const view = h("div", { class: "memories stack" }, bar, h("div", { class: "split" }, list.element, pane));
  const [beginTyping, beginShowing] = [latest(), latest()];
  let listed, lastOpened;

  // The list's length and scroll position outlast a reload, and a visit to another view.
  const listAddress = () => linkTo(filters());
  function savedPlace() {
    const saved = JSON.parse(sessionStorage.listPlace ?? "{}");
    return saved.address === listAddress() ? saved : { length: 0, top: 0, pageTop: 0 };
  }
  function savePlace() {
    if (!origin.isShown() || listed !== listAddress()) return;
    const scroll = list.element.checkVisibility() && { top: list.element.scrollTop, pageTop: scrollY };
    sessionStorage.listPlace = JSON.stringify({ ...savedPlace(), address: listed, length: list.length(), ...scroll });
  }
  function restorePlace() {
    const { top, pageTop } = savedPlace();
    list.element.scrollTop = top;
    if (list.element.checkVisibility()) scrollTo(0, pageTop);
  }

  /** A narrow window shows either the list or the pane. */
  function setOpen(isOpen) {
    const wasListShown = list.element.checkVisibility();
    view.classList.toggle("open", isOpen);
    if (wasListShown === list.element.checkVisibility()) return;
    if (wasListShown) {
      scrollTo(0, 0);
      pane.focus({ preventScroll: true });
    } else {
      restorePlace();
      list.linkOf(lastOpened)?.focus({ preventScroll: true });
    }
  }

  async function onFilter({ target }) {
    const isLatest = beginTyping();
    history.replaceState(null, "", linkTo({ ...filters(), [target.name]: target.value }));
    list.untick();
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MILLISECONDS));
    if (isLatest()) await origin.refresh(refresh);
  }

  async function fill(chosen) {
    const [address, length] = [listAddress(), listed === listAddress() ? list.length() : savedPlace().length];
    await list.load(filters(), length, chosen);
    if (address === listAddress()) listed = address;
  }

  /** What a memory's page calls after a change. If the user has moved on since, they stay where they are. */
  const onChange = (isStillShown) => (memory) => origin.refresh(async () => {
    const follows = isStillShown();
    if (follows && memory) history.replaceState(null, "", linkTo({ ...filters(), id: memory.id }));
    await fill(follows ? memory : undefined);
    if (isStillShown() || !pane.querySelector("form")) await show();
    else list.choose(place().id);
  });

  const missing = (error) => h("div", { class: "padded" },
    h("a", { class: "back dim", href: listAddress() }, "← All memories"),
    error.status === 404
      ? empty("This memory is gone", "It was purged, or it belongs to another project.")
      : empty("This memory could not be loaded", error.message));

  async function show() {
    if (!origin.isShown()) return;
    const isLatest = beginShowing();
    labelAddButton();
    const first = list.first();
    const id = place().id ?? (first?.characters <= LONGEST_PREVIEW ? first.id : undefined);
    lastOpened = place().id ?? lastOpened;
    if (!place().id) setOpen(false);
    list.choose(place().id || pane.checkVisibility() || !view.isConnected ? id : lastOpened);
    // Until the chosen memory is here, the buttons of the last one must not act.
    const hadFocus = pane.contains(document.activeElement);
    pane.inert = true;
    const answer = id && (await origin.onMemory(id).catch((error) => error));
    if (!isLatest() || !origin.isShown()) return;
    pane.inert = false;
    if (answer instanceof Error) pane.replaceChildren(missing(answer));
    else pane.replaceChildren(answer ? detail(answer, listAddress(), onChange(isLatest)) : empty("Keys", KEYS));
    setOpen(Boolean(place().id));
    if (hadFocus) pane.focus({ preventScroll: true });
  }

  async function refresh() {
    await fill();
    await show();
  }

  async function labelAddButton() {
    const draft = await draftOfNewMemory().catch(() => null);
    addButton.textContent = draft ? "Continue your draft" : "Add a memory";
  }

  function add() {
    pane.inert = false;
    pane.replaceChildren(form(null, onChange(beginShowing())));
    setOpen(true);
    pane.querySelector("input").focus();
  }

  view.follow = ({ reload } = {}) => {
    for (const control of bar.querySelectorAll("[name]")) control.value = filters()[control.name];
    return listed === listAddress() && !reload ? show() : refresh();
  };
  view.onShown = () => {
    restorePlace();
    const listening = new AbortController();
    const onMove = () => (origin.isShown() ? savePlace() : listening.abort());
    for (const name of ["scroll", "click", "pagehide"]) addEventListener(name, onMove, { capture: true, signal: listening.signal });
  };
  await view.follow();
  return view;
}
