// The rows of the list of memories, and the cursor among them.
import { frame, linkTo, read } from "./api.js";
import { selection } from "./selection.js";
import { noteAnotherPage, pagesShown } from "./spots.js";
import { button, code, counted, empty, fill, h, link, memoryRow } from "./ui.js";

const PAGE = 40;
const LARGEST_REQUEST = 400;
const MATCHES = { id: " with this id", similar: " with some of the words, or a close meaning" };

const nothingHere = (filters) =>
  Object.values(filters).some(Boolean)
    ? empty("Nothing matches", "Try other words, or ", link(linkTo("memories"), "clear the filters"), ".")
    : empty("No memories yet", "Run ", code("somtum init"), " in your project and work as usual, or add one here.");

async function readRows(filters, length) {
  const memories = [];
  for (;;) {
    const limit = Math.min(length - memories.length, LARGEST_REQUEST);
    const page = await read("GET memories", { ...filters, offset: memories.length, limit });
    memories.push(...page.memories);
    if (memories.length >= length || page.memories.length < limit) return { ...page, memories };
  }
}

/** The ways from a search to the journal and to files. */
async function leadsOf({ q, file }) {
  const lead = (href, ...text) => h("p", { class: "count dim" }, link(href, text, " →"));
  const toJournal = linkTo("timeline", { q, file });
  if (!q.trim()) return file && lead(toJournal, "Conversations that changed this file");
  const { total, has_weaker, files } = await read("GET journal/search", { q, file });
  const inJournal = `${has_weaker ? "More than " : ""}${counted(total, "passage")} in conversations`;
  return [
    files.map((path) => lead(linkTo("graph", { file: path }), "The file ", code(path))),
    total && lead(toJournal, inJournal),
  ];
}

/**
 * The row that had the cursor; if that is gone, the next that is left, or else the last.
 * @param {MemoryRow[]} before
 * @param {MemoryRow[]} now
 */
function survivor(before, now, cursor) {
  const at = before.findIndex(({ id }) => id === cursor);
  const left = new Map(now.map((memory) => [memory.id, memory]));
  return at < 0 ? now[0] : (left.get(before.slice(at).find(({ id }) => left.has(id))?.id) ?? now.at(-1));
}

export function memoryList() {
  /** @type {Map<string, { rows: MemoryRow[], cursor: string }>} By filters, for the way back to each list. */
  const lists = new Map();
  let shown = { rows: [], cursor: "" };
  const ticked = selection(() => linkOf(shown.cursor)?.focus({ preventScroll: true }));
  const count = h("span", { class: "count dim" });
  const heading = h("div", { class: "list-heading line" }, ticked.all, count);
  const leads = h("div");
  const onfocusin = ({ target }) => pointAt(target.closest(".entry")?.dataset.key ?? shown.cursor);
  const entries = h("div", { onfocusin });
  const more = button("Show more", showMore, { class: "more" });
  const related = h("p", { class: "dim padded" });
  const element = h(
    "section",
    { class: "list card", "aria-label": "Memories" },
    heading,
    leads,
    entries,
    more,
    related,
    ticked.bar,
  );
  const links = () => [...entries.querySelectorAll("a")].filter((each) => each.dataset.id);
  const linkOf = (id) => links().find((each) => each.dataset.id === id);

  /** Tab stops at this row alone, and "x" ticks it. */
  function pointAt(id) {
    shown.cursor = id;
    for (const each of links()) {
      const [box, isPointed] = [each.parentNode.querySelector("input"), each.dataset.id === id];
      each.tabIndex = isPointed ? 0 : -1;
      if (box) Object.assign(box, { tabIndex: each.tabIndex, ariaKeyShortcuts: isPointed ? "x" : null });
    }
  }

  async function showMore() {
    const { length } = shown.rows;
    noteAnotherPage();
    await frame.reload();
    links()[length]?.focus({ preventScroll: true });
  }

  /** @param {Replies["GET memories"]} page */
  function paintRows(filters, page, rows) {
    const listed = new Set(page.memories);
    function entry(memory) {
      const row = memoryRow(memory, linkTo("memories", { ...filters, id: memory.id }));
      row.removeAttribute("data-key");
      row.dataset.id = memory.id;
      const box = h("label", {}, listed.has(memory) && ticked.checkbox(memory));
      return h("div", { class: listed.has(memory) ? "entry" : "entry gone", "data-key": memory.id }, box, row);
    }
    ticked.follow(filters, page);
    fill(entries, rows.length ? rows.map(entry) : nothingHere(filters));
    fill(
      count,
      counted(page.total, "memory", "memories"),
      MATCHES[page.match],
      filters.session_id && " of one conversation",
    );
    [heading.hidden, more.hidden, related.hidden] = [!page.total, listed.size >= page.total, !page.related.length];
    const near = page.related.map(({ id, title }, at) => [
      at && " · ",
      link(linkTo("memories", { ...filters, id }), title),
    ]);
    fill(related, "With some of the words, or a close meaning: ", near);
  }

  /** The memories are the answer here, so they neither wait for the leads nor fail with them. */
  let ledFrom;
  async function showLeads(name, filters) {
    if (ledFrom === name) return;
    ledFrom = "";
    fill(leads);
    const found = await leadsOf(filters).catch(() => null);
    if (found === null) return;
    fill(leads, found);
    ledFrom = name;
  }

  /** Gives the row that will have the cursor, and a function that paints the list. */
  async function load(filters, id, isReload) {
    const name = JSON.stringify(filters);
    const before = lists.get(name) ?? { rows: [], cursor: "" };
    const page = (isReload || before !== shown) && (await readRows(filters, PAGE * pagesShown()));
    const rows = [...(page ? page.memories : before.rows)];
    const ids = new Set(rows.map((memory) => memory.id));
    const gone = before.rows.filter((memory) => !ids.has(memory.id));
    // If the chosen memory alone has left the list, it keeps its row, so that no other takes its place.
    if (before === shown && gone.length === 1 && gone[0].id === id) {
      rows.splice(before.rows.indexOf(gone[0]), 0, { ...gone[0], label: "no longer in this list" });
    }
    const pointed =
      (!(isReload && before.cursor) && rows.find((memory) => memory.id === id)) ||
      survivor(before.rows, rows, before.cursor);
    function paint(chosen) {
      shown = Object.assign(before, { rows });
      lists.set(name, shown);
      if (page) paintRows(filters, page, rows);
      for (const each of links()) each.ariaCurrent = each.dataset.id === chosen ? "true" : null;
      pointAt(pointed?.id);
      showLeads(name, filters);
    }
    return { pointed, paint };
  }

  return { element, load };
}
