// The list of memories with its filters, beside the chosen one.
import { frame, linkTo, place, read } from "./api.js";
import { detail } from "./detail.js";
import { draftKey, draftOf, noteStored } from "./drafts.js";
import { form } from "./form.js";
import { memoryList } from "./memory_list.js";
import { isWide } from "./spots.js";
import { button, empty, fill, h, KINDS, keyed, searchBox, select, showValues } from "./ui.js";

const STATES = { "": "Live", pinned: "Pinned", superseded: "Superseded", forgotten: "Forgotten", all: "Any state" };
const FILTERS = ["q", "kind", "state", "file", "tag", "branch", "session_id"];
const KEYS = "/ search · j and k move · n add · e edit · p pin · f forget · u undo · x select · a select all";
// A longer memory is loaded only when it is chosen.
const LONGEST_PREVIEW = 1500;

const filters = () => Object.fromEntries(FILTERS.map((name) => [name, place()[name] ?? ""]));
const address = (more = {}) => linkTo("memories", { ...filters(), ...more });

/** What the pane shows for a memory, as a function that builds it. */
async function paneOf(id) {
  try {
    const memory = await read("GET memories/", { id });
    return () => detail(memory, address);
  } catch (error) {
    if (error.status !== 404) throw error;
    return () => empty("This memory is gone", "It was purged, or it belongs to another project.");
  }
}

/** @returns {View} */
export default function memories() {
  const list = memoryList();
  const pane = h("section", {
    class: "detail card",
    "aria-label": "The chosen memory",
    tabindex: -1,
    "data-key": "pane",
  });
  const word = (name) => h("input", { name, placeholder: name, "aria-label": `Filter by ${name}` });
  /** A narrow window shows either the list or the pane. */
  function showPane(content) {
    pane.inert = false;
    fill(pane, h("a", { class: "back dim", href: address() }, "← All memories"), content);
    element.classList.toggle("open", Boolean(place().id || place().add));
  }
  /** At once, or what is typed next would be taken for keys. */
  function add() {
    history.pushState(history.state, "", address({ add: "1" }));
    showPane(form(null, address));
    onShown();
  }
  const addButton = button("", add, { class: "primary", ...keyed("n") });
  const oninput = ({ target }) => frame.narrow(address({ [target.name]: target.value }));
  const bar = h(
    "div",
    { class: "filters", role: "search", oninput },
    searchBox("Search", "Search"),
    select({ name: "kind", "aria-label": "Filter by kind" }, { "": "Any kind", ...KINDS }),
    select({ name: "state", "aria-label": "Filter by state" }, STATES),
    ["file", "tag", "branch"].map(word),
    addButton,
  );
  const element = h("div", { class: "memories stack" }, bar, h("div", { class: "split" }, list.element, pane));

  async function load(isReload) {
    const { id, add, edit } = place();
    // Until the chosen memory is here, the buttons of the last one must not act.
    pane.inert = !isReload;
    const [listed, stored] = await Promise.all([list.load(filters(), id, isReload), isReload && read("GET draft")]);
    const chosen = id ?? (!add && listed.pointed?.characters <= LONGEST_PREVIEW ? listed.pointed.id : undefined);
    const content = chosen ? await paneOf(chosen) : () => (add ? form(null, address) : empty("Keys", KEYS));
    return () => {
      if (isReload) noteStored(draftKey(null), stored);
      showValues(bar, filters());
      addButton.textContent = draftOf(null) ? "Continue your draft" : "Add a memory";
      listed.paint(chosen);
      // A form that was opened while this loaded stays.
      if (add === place().add && edit === place().edit) showPane(content());
    };
  }

  function onShown() {
    const { id, add, edit } = place();
    pane.scrollTop = 0;
    if (add || edit) pane.querySelector(add ? "input" : "textarea")?.focus();
    else if (id && !isWide()) pane.focus({ preventScroll: true });
  }

  return { element, load, onShown };
}
