// The lists that lead to a conversation: days, open work, hits, a file's changes, and the forgotten.
import { hitRow, matchCount } from "./passage_hits.js";
import { AGENTS } from "./rendered.js";
import { api, button, counted, day, empty, h, linkTo, time } from "./ui.js";

const OPEN_KINDS = { todo: "To do", plan: "Plan", failure: "Still failing", interruption: "Interrupted" };
const ENDINGS = { question: "Ended on a question", failed: "Failed", interrupted: "Interrupted", unfinished: "Unfinished" };
const OPEN_ITEMS_FIRST = 4;

export const toJournal = (parameters) => linkTo({ view: "timeline", ...parameters });
export const facts = (...values) => h("span", { class: "dim" }, values.filter(Boolean).join(" · "));
export const agentBadge = (agent) => AGENTS[agent] && h("span", { class: "kind command" }, AGENTS[agent]);
export const endingBadge = (ending) => ENDINGS[ending] && h("span", { class: "kind unfinished" }, ENDINGS[ending]);
export const fileLinks = (files) => files.map((file) => h("a", { href: toJournal({ file }) }, h("code", {}, file)));

const card = (...children) => h("section", { class: "card" }, children);
const heading = (title, ...more) => h("div", { class: "heading line" }, h("h2", {}, title), more);
const clock = (moment) => new Date(moment).toLocaleTimeString("en", { timeStyle: "short" });
const longDay = (date) => new Date(`${date}T12:00`).toLocaleDateString("en", { dateStyle: "full" });

/** A button that adds rows to `list` by `load`, and hands the focus to the first of them. */
function moreButton(list, label, load) {
  const more = button(label, async () => {
    const before = list.querySelectorAll("a.row").length;
    await load();
    more.remove();
    list.querySelectorAll("a.row")[before]?.focus({ preventScroll: true });
  }, "more");
  return more;
}

/** The rows of a route that takes `offset`. `title` or `ifNone` makes the top of the list from the first answer. */
async function paged(path, query, name, toRow, { title, ifNone }) {
  const list = card();
  async function add(offset) {
    const found = await api(`journal/${path}`, { ...query, offset });
    const items = found[name];
    if (!offset) list.append(items.length ? title(found) : ifNone(found));
    list.append(...items.map(toRow));
    if (found.more) list.append(moreButton(list, "Show more", () => add(offset + items.length)));
  }
  await add(0);
  return list;
}

const openRow = (item) =>
  h("a", { class: "row", href: toJournal({ conversation: item.conversation, at: item.id }) },
    h("span", { class: "line" },
      h("span", { class: "kind unfinished" }, OPEN_KINDS[item.kind]),
      h("span", {}, item.text),
      facts(day(item.created_at), item.branch)));

const entryRow = (entry) =>
  h("a", { class: "row", href: toJournal({ conversation: entry.conversation, start: entry.first_passage }) },
    h("span", { class: "line" },
      agentBadge(entry.agent),
      facts(clock(entry.created_at), entry.branch,
        entry.ending ? counted(entry.turns, "turn", "turns") : counted(entry.turns, "memory", "memories")),
      endingBadge(entry.ending)),
    h("strong", {}, entry.title),
    entry.topics.length > 0 && h("p", { class: "dim" }, `Also asked: ${entry.topics.join(" · ")}`),
    entry.outcome && entry.outcome.replace(/\.$/, "") !== entry.title && h("p", { class: "dim" }, `Ended: ${entry.outcome}`),
    entry.files.length > 0 && h("p", { class: "dim files" }, entry.files.join("  ")));

function firstOpenWork({ items }) {
  const rest = items.length > OPEN_ITEMS_FIRST && h("a", { class: "dim", href: toJournal({ list: "open" }) }, "Show all");
  return card(heading("Open work", rest), items.slice(0, OPEN_ITEMS_FIRST).map(openRow));
}

export async function days(until) {
  const list = h("div", { class: "stack" });
  // The day that the last page ended in, which the next may carry on.
  let last = { date: until, count: 0 };
  async function add() {
    const found = await api("journal/days", { until: last.date, offset: last.count });
    for (const entry of found.entries) {
      if (!last.card || entry.date !== last.date) {
        last = { date: entry.date, count: 0, card: card(heading(longDay(entry.date))) };
        list.append(last.card);
      }
      last.card.append(entryRow(entry));
      last.count++;
    }
    if (found.more) list.append(moreButton(list, "Earlier", add));
  }
  const [open] = await Promise.all([!until && api("journal/open"), add()]);
  if (open?.items?.length) list.prepend(firstOpenWork(open));
  if (list.children.length) return list;
  return card(until
    ? empty("No conversations up to that day", h("a", { href: toJournal({}) }, "Show the latest"), ".")
    : empty("No conversations yet", h("code", {}, "somtum backfill"), " reads this project's past ones."));
}

export const openWork = () => paged("open", {}, "items", openRow, {
  title: () => heading("Open work"),
  ifNone: () => empty("No open work", "To-dos, plans, failing commands and interrupted turns stay here until a later turn finishes them."),
});

export const hits = (q, file) => paged("search", { q, file }, "passages", (passage) => hitRow(passage, q), {
  title: (found) => heading(matchCount(found),
    file && facts(`in turns that changed ${file}`),
    found.has_weaker && facts(`These are the best ${found.total}.`)),
  ifNone: () => empty("No passage matches", "Try other words, or ", h("a", { href: linkTo({ q, file }) }, "search the memories"), "."),
});

export function changes(file) {
  const changeRow = (turn) =>
    h("a", { class: "row", href: toJournal({ conversation: turn.conversation, at: turn.id }) },
      h("span", { class: "line" },
        facts(time(turn.created_at), turn.branch, turn.file),
        turn.label && h("span", { class: "warn" }, turn.label)),
      h("strong", {}, turn.asked),
      h("div", { class: "dim" }, turn.why));
  const itsMemories = (found) => h("a", { class: "dim", href: linkTo({ view: "graph", file: found.file }) }, "The file's memories");
  return paged("changes", { file }, "turns", changeRow, {
    title: (found) => heading(["Turns that changed ", h("code", {}, file)], itsMemories(found)),
    ifNone: (found) => empty(found.message, itsMemories(found)),
  });
}

export function forgotten() {
  const forgottenRow = ({ id, agent, title, deleted_at }) =>
    h("a", { class: "row", href: toJournal({ conversation: id }) },
      h("span", { class: "line" }, agentBadge(agent), facts(`Forgotten ${time(deleted_at)}`)),
      h("strong", {}, title));
  return paged("forgotten", {}, "conversations", forgottenRow, {
    title: () => heading("Forgotten conversations", facts("Open one to restore it or purge it.")),
    ifNone: () => empty("No conversation is forgotten", "One that you forget stays here until you restore it or purge it."),
  });
}
