// The rows of the list of memories. They keep their number and their place through every change.
import { selection } from "./selection.js";
import { button, counted, empty, h, here, latest, linkTo, row, stylesheet } from "./ui.js";

await stylesheet("memory_list.css");

const PAGE = 40, LARGEST_REQUEST = 400;
const MATCHES = { id: " with this id", similar: " with some of the words, or a close meaning" };

const nothingHere = (filters) => Object.values(filters).some(Boolean)
  ? empty("Nothing matches", "Try other words, or ", h("a", { href: linkTo({}) }, "clear the filters"), ".")
  : empty("No memories yet", "Run ", h("code", {}, "somtum init"), " in your project and work as usual, or add one here.");

/** `reload` is called after a change to many memories. */
export function memoryList(reload) {
  const origin = here();
  const begin = latest();
  let filters = {}, found = [], total = 0, cursor;
  const ticked = selection({ ids: () => found.map(({ id }) => id), total: () => total, filters: () => filters, reload });
  const count = h("span", { class: "count dim" });
  const heading = h("div", { class: "list-heading line" }, ticked.all, count);
  const leads = h("div");
  const rows = h("div", { onfocusin: ({ target }) => pointAt(target.closest(".entry")?.querySelector(".row").dataset.id) });
  const more = button("Show more", showMore, "more");
  const related = h("p", { class: "dim padded", hidden: true });
  const element = h("section", { class: "list card", "aria-label": "Memories" }, heading, leads, rows, more, related, ticked.bar);
  const links = () => [...rows.querySelectorAll(".row")];
  const linkOf = (id) => links().find((link) => link.dataset.id === id);

  const entry = (memory, isListed = true) => h("div", { class: isListed ? "entry" : "entry gone" },
    h("label", {}, isListed && ticked.checkbox(memory)), row(memory, linkTo({ ...filters, id: memory.id })));

  /** Tab stops at this row alone, and "x" ticks it. */
  function pointAt(id) {
    const pointed = linkOf(id) ?? links()[0];
    cursor = pointed?.dataset.id;
    for (const link of links()) {
      const box = link.parentNode.querySelector("input");
      link.tabIndex = link === pointed ? 0 : -1;
      if (box) Object.assign(box, { tabIndex: link.tabIndex, ariaKeyShortcuts: link === pointed ? "x" : null });
    }
  }

  async function fetchRows(wanted, offset, length) {
    const memories = [];
    for (;;) {
      const limit = Math.min(length - memories.length, LARGEST_REQUEST);
      const page = await origin.api("memories", { ...wanted, offset: offset + memories.length, limit });
      memories.push(...page.memories);
      if (memories.length >= length || page.memories.length < limit) return { ...page, memories };
    }
  }

  function describe(page) {
    total = page.total;
    count.textContent = counted(total, "memory", "memories") + (MATCHES[page.match] ?? "")
      + (filters.session_id ? " of one conversation" : "");
    heading.hidden = total === 0;
    more.hidden = found.length >= total;
    related.hidden = page.related.length === 0;
    related.replaceChildren("With some of the words, or a close meaning: ", ...page.related.flatMap(
      ({ id, title }, at) => [at ? " · " : "", h("a", { href: linkTo({ ...filters, id }) }, title)]));
    ticked.keepListed();
    pointAt(cursor);
  }

  async function showMore() {
    const isLatest = begin();
    const page = await fetchRows(filters, found.length, PAGE);
    if (!isLatest()) return;
    // Memories that came meanwhile push known ones onto this page.
    if (page.total !== total) return load(filters, found.length + PAGE);
    const hadFocus = document.activeElement === more;
    found.push(...page.memories);
    rows.append(...page.memories.map((memory) => entry(memory)));
    describe(page);
    if (hadFocus) linkOf(page.memories[0]?.id)?.focus({ preventScroll: true });
  }

  /** The `chosen` memory keeps its row even if it no longer matches, so that no other takes its place. */
  async function load(wanted, length, chosen) {
    const isLatest = begin();
    const page = await fetchRows(wanted, 0, Math.max(length, PAGE));
    if (!isLatest() || !origin.isShown()) return;
    const isSameList = JSON.stringify(wanted) === JSON.stringify(filters);
    const chosenAt = isSameList ? links().indexOf(linkOf(chosen?.id)) : -1;
    const gist = found.find(({ id }) => id === chosen?.id)?.gist ?? "";
    const hadFocus = rows.contains(document.activeElement);
    const top = element.scrollTop;
    [filters, found] = [wanted, page.memories];
    if (!isSameList) {
      ticked.reset();
      cursor = null;
    }
    const entries = found.map((memory) => entry(memory));
    if (chosenAt >= 0 && !found.some(({ id }) => id === chosen.id)) {
      entries.splice(chosenAt, 0, entry({ ...chosen, gist, label: "no longer in this list" }, false));
    }
    rows.replaceChildren(...(entries.length ? entries : [nothingHere(filters)]));
    describe(page);
    element.scrollTop = isSameList ? top : 0;
    if (hadFocus) linkOf(cursor)?.focus({ preventScroll: true });
    if (!isSameList) await showLeads();
  }

  async function showLeads() {
    const shown = filters;
    leads.replaceChildren();
    if (!shown.q && !shown.file) return;
    const { passageMatches } = await import("./passage_hits.js");
    if (shown === filters) leads.replaceChildren(passageMatches(shown.q, shown.file));
  }

  function choose(id) {
    for (const link of links()) link.ariaCurrent = link.dataset.id === id ? "true" : null;
    pointAt(id);
  }

  return { element, load, choose, linkOf, first: () => found[0], length: () => found.length, untick: () => ticked.reset() };
}
