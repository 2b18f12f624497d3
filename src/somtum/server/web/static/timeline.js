// The journal: a list that leads to conversations, or one conversation.
import { frame, GLOBAL, place, read } from "./api.js";
import { conversation, pointOut } from "./conversation.js";
import { branches, changes, commits, days, digest, forgotten, hits, work } from "./journal_lists.js";
import { toJournal } from "./journal_rows.js";
import { card, empty, fill, h, pageTitle, searchBox, showValues } from "./ui.js";

const TABS = { "": "Days", open: "Open work", commits: "Commits", branches: "Branches", forgotten: "Forgotten" };
const LISTS = { open: work, closed: work, commits, branches, forgotten };

function listFor({ q, file, branch, list }) {
  if (q?.trim()) return hits;
  if (file) return changes;
  return branch ? digest : (LISTS[list] ?? days);
}

/** @returns {View} */
export default function timeline() {
  const search = searchBox("Search conversations", "Words, a “phrase” or a path");
  const every = h("input", { name: "every", type: "checkbox" });
  const until = h("input", { name: "until", type: "date", "aria-label": "Go back to a day" });
  function oninput({ target }) {
    const { file, list } = place();
    const asked =
      target === until ? { until: until.value, list: list === "commits" && list } : { q: search.value, file };
    frame.narrow(toJournal({ ...asked, every: every.checked && "1" }));
  }
  const bar = h(
    "div",
    { class: "filters", role: "search", oninput },
    search,
    h("label", { class: "line dim" }, every, "All projects"),
    until,
  );
  const [tabs, results] = [h("div", { class: "tabs line" }), h("div")];
  const lists = h(
    "div",
    { class: "column stack" },
    pageTitle("Timeline", "What was said and done, with every agent, newest first."),
    bar,
    tabs,
    results,
  );
  const element = h("div", { class: "journal" });
  // The list that a conversation was opened from.
  let back = toJournal({});
  let onShown;

  async function loadList(where) {
    const list = listFor(where);
    const content = await list(where);
    const tab = ([name, label]) =>
      h("a", { href: toJournal({ list: name }), "aria-current": (LISTS[name] ?? days) === list && "true" }, label);
    return () => {
      [back, onShown] = [toJournal(where), null];
      showValues(bar, where);
      fill(tabs, Object.entries(TABS).map(tab));
      fill(results, content);
      if (element.firstChild !== lists) fill(element, lists);
    };
  }

  async function load(isReload) {
    if (frame.project === GLOBAL) {
      return () =>
        fill(element, card(empty("Conversations belong to projects", "Choose a project above to read its journal.")));
    }
    // The conversation that is being left must not act any more.
    element.querySelector(".conversation")?.toggleAttribute("inert", !isReload);
    const where = place();
    const { conversation: id, at, start, page, q } = where;
    if (!(id || at)) return loadList(where);
    const found = await read("GET conversations/", { id: id || at, at: at || start, page, q });
    return () => {
      fill(element, conversation(found, where, back));
      onShown = () => pointOut(element, start && found.target);
    };
  }

  return { element, load, onShown: () => onShown?.() };
}
