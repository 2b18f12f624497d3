// The journal: a list that leads to conversations, or one conversation.
import { conversation } from "./conversation.js";
import { changes, days, forgotten, hits, openWork, toJournal } from "./journal_lists.js";
import { empty, h, latest, place, stylesheet, track } from "./ui.js";

await stylesheet("journal.css");

const LISTS = { "": "Days", open: "Open work", forgotten: "Forgotten" };
const TYPING_MILLISECONDS = 200;

const isConversation = () => Boolean(place().conversation || place().at);
const failure = (error) => h("div", { class: "card" },
  empty("This could not be loaded", `${error.message} `, h("a", { href: toJournal({}) }, "Show the timeline")));

function listOf({ q, file, list, until }) {
  if (q?.trim()) return hits(q, file);
  if (file) return changes(file);
  if (list === "open") return openWork();
  return list === "forgotten" ? forgotten() : days(until);
}

export async function timeline() {
  if (document.getElementById("project").value === "__global__") {
    return h("div", { class: "card" }, empty("Conversations belong to projects", "Choose a project above to read its journal."));
  }
  const search = h("input", { type: "search", placeholder: "Search what was said  ( / )",
    "aria-label": "Search conversations", "aria-keyshortcuts": "/", oninput: onSearch });
  const until = h("input", { type: "date", "aria-label": "Go back to a day", onchange: onDay });
  const tabs = h("div", { class: "tabs line" });
  const results = h("div");
  const overview = h("div", { class: "column stack" },
    h("div", {}, h("h1", {}, "Timeline"), h("p", { class: "dim" }, "What was said and done, with every agent, newest first.")),
    h("div", { class: "filters", role: "search" }, search, until),
    tabs, results);
  const reader = h("div");
  const view = h("div", { class: "journal" }, overview, reader);
  const begin = latest();
  // The list stays as it is behind a conversation, so that Back returns to the same row.
  let listed = {}, back = toJournal({}), timer;

  function replaceAddress(parameters) {
    history.replaceState(null, "", toJournal(parameters));
    clearTimeout(timer);
    timer = setTimeout(() => view.isConnected && track(view.follow()), TYPING_MILLISECONDS);
  }

  function onSearch() {
    replaceAddress({ q: search.value, file: place().file });
  }

  function onDay() {
    replaceAddress({ until: until.value });
  }

  function showControls({ q = "", file, list = "", until: day = "" }) {
    if (search.value !== q) search.value = q;
    if (until.value !== day) until.value = day;
    tabs.replaceChildren(...Object.entries(LISTS).map(([name, label]) =>
      h("a", { href: toJournal({ list: name }), "aria-current": !q && !file && name === list && "true" }, label)));
  }

  async function showList(isLatest) {
    const [address, where] = [toJournal(place()), place()];
    const isKept = listed.address === address;
    const list = isKept || await listOf(where).catch(failure);
    if (!isLatest()) return;
    const hadTabs = tabs.contains(document.activeElement);
    // What was typed while the list loaded is already in the address.
    showControls(place());
    if (hadTabs) tabs.querySelector("[aria-current]")?.focus();
    if (!isKept) {
      results.replaceChildren(list);
      listed = { address };
      back = address;
    }
    if (!overview.hidden) return;
    overview.hidden = false;
    reader.replaceChildren();
    listed.focused?.focus({ preventScroll: true });
    scrollTo(0, listed.scroll ?? 0);
  }

  function onPurged(isStillOpen) {
    if (isStillOpen) history.replaceState(null, "", back);
    return view.follow({ reload: true });
  }

  async function showConversation(isLatest) {
    reader.inert = true;
    const element = await conversation(place(), { back, onPurged }).catch(failure);
    if (!isLatest()) return;
    if (!overview.hidden) Object.assign(listed, { scroll: scrollY, focused: document.activeElement });
    overview.hidden = true;
    reader.replaceChildren(element);
    reader.inert = false;
    if (view.isConnected) element.onShown?.();
  }

  view.follow = ({ reload } = {}) => {
    clearTimeout(timer);
    if (reload) listed = {};
    return isConversation() ? showConversation(begin()) : showList(begin());
  };
  view.onShown = () => reader.firstChild?.onShown?.();
  await view.follow();
  return view;
}
