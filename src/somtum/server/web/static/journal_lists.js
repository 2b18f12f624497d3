// The Timeline's lists. Each takes the address's parameters, and gives what to show.
import { linkTo, read } from "./api.js";
import { purgeButton, restore } from "./forgetting.js";
import { changeRow, commitRow, entryRow, hitRow, matchCount, toFile, toJournal, workRow } from "./journal_rows.js";
import {
  badge,
  button,
  card,
  code,
  copyButton,
  counted,
  day,
  dim,
  empty,
  facts,
  h,
  heading,
  line,
  link,
  memoryRow,
  paged,
  rendered,
  rowLink,
  time,
} from "./ui.js";

const TYPES = {
  memory: "Memory",
  passage: "Passage",
  thread: "Thread",
  conversation: "Conversation",
  cache: "Cached answer",
};
const longDay = (date) => new Date(`${date}T12:00`).toLocaleDateString("en", { dateStyle: "full" });

/**
 * The rows of a route that takes `offset`. `top` makes the start of the list from the first answer.
 * @template {Page<any>} Reply
 * @param {(offset: number) => Promise<Reply>} readPage
 * @param {(item: Reply["items"][0]) => Element} toRow
 * @param {(first: Reply) => any} top
 */
function rows(readPage, toRow, top) {
  const list = card();
  let offset = 0;
  return paged(list, async () => {
    const found = await readPage(offset);
    list.append(...[!offset && top(found), found.items.map(toRow)].flat(Infinity).filter(Boolean));
    offset += found.items.length;
    return found.more;
  });
}

const titled = (title, ifNone) => (found) => (found.items.length ? title : ifNone);

export async function days({ until }) {
  const list = h("div", { class: "stack" });
  // The day that the last page ended in, which the next may carry on.
  let last = { date: until, count: 0, entries: null };
  function startDay(date, { total, newest }) {
    last = { date, count: 0, entries: h("div") };
    const all = total > 0 && dim(link(toJournal({ list: "commits", until: date }), counted(total, "commit")));
    list.append(card(heading(longDay(date), all), last.entries, newest.map(commitRow)));
  }
  async function addPage() {
    const found = await read("GET journal/days", { until: last.date, offset: last.count });
    for (const entry of found.items) {
      if (!last.entries || entry.date !== last.date) startDay(entry.date, found.commits[entry.date]);
      last.entries.append(entryRow(entry));
      last.count++;
    }
    return found.more;
  }
  await paged(list, addPage, "Earlier");
  if (list.children.length) return list;
  if (until) return card(empty("No conversations up to that day", link(toJournal({}), "Show the latest"), "."));
  return card(empty("No conversations yet", code("somtum backfill"), " reads this project's past ones."));
}

export const commits = ({ until }) =>
  rows(
    (offset) => read("GET journal/commits", { until, offset }),
    commitRow,
    titled(heading("Commits"), empty("No commits", code("somtum backfill"), " reads the project's git history.")),
  );

export function work({ list }) {
  const closed = list === "closed";
  const other = dim(
    link(toJournal({ list: closed ? "open" : "closed" }), closed ? "Still open" : "Done and dismissed"),
  );
  return rows(
    (offset) => read("GET work", { closed, offset }),
    workRow,
    (found) => [
      heading(closed ? "Done and dismissed" : "Open work", other),
      !found.items.length &&
        empty("None", "To-dos, plans, failing commands and interrupted turns are open until they are finished."),
    ],
  );
}

export const branches = () =>
  rows(
    (offset) => read("GET journal/branches", { offset }),
    ({ name, turns, last_at }) =>
      rowLink(
        name,
        toJournal({ branch: name }),
        h("strong", {}, name),
        dim(counted(turns, "turn"), ` · ${day(last_at)}`),
      ),
    titled(heading("Branches"), empty("No work was recorded on a branch yet")),
  );

export async function digest({ branch }) {
  const found = await read("GET journal/digest", { branch });
  return h(
    "section",
    { class: "card padded stack digest" },
    line(
      h("h2", {}, found.title),
      copyButton(found.text, "the digest"),
      dim(link(linkTo("memories", { branch }), "Its memories")),
    ),
    found.rendered.length
      ? h("div", { class: "text" }, found.rendered.map(rendered))
      : dim("Nothing was recorded in this time."),
  );
}

export function hits({ q, file, every }) {
  function inProject(memory) {
    const row = memoryRow(memory, linkTo("memories", { project: memory.project, id: memory.id }));
    row.firstElementChild.prepend(badge(memory.project_name, "pinned"));
    return row;
  }
  return rows(
    (offset) => read("GET journal/search", { q, file, every, offset }),
    (hit) => hitRow(hit, q),
    (found) => [
      found.files.map((path) => rowLink(path, toFile(path), line(badge("File"), code(path)))),
      found.memories.length > 0 && [heading("Memories"), found.memories.map(inProject)],
      found.total
        ? heading(
            matchCount(found),
            facts(file && `in turns that changed ${file}`, found.has_weaker && `These are the best ${found.total}.`),
          )
        : empty(
            "No passage matches",
            "Try other words, or ",
            link(linkTo("memories", { q, file }), "search the memories"),
            ".",
          ),
    ],
  );
}

export const changes = ({ file }) =>
  rows(
    (offset) => read("GET journal/changes", { file, offset }),
    changeRow,
    (found) => {
      const page = dim(link(toFile(found.file), "Its memories and commits"));
      return [
        heading(["Turns that changed ", code(file)], page),
        !found.items.length && empty(found.message || "Only commits changed it"),
      ];
    },
  );

/** @param {Replies["GET forgotten"]["items"][0]} item */
function forgottenRow(item) {
  const href = item.conversation ? toJournal({ conversation: item.conversation }) : linkTo("memories", { id: item.id });
  return h(
    "div",
    { class: "item", "data-key": `${item.type} ${item.id}`, tabindex: -1 },
    h(
      "div",
      {},
      h("a", { href, "data-step": "" }, item.title),
      line(badge(TYPES[item.type]), facts(`Forgotten ${time(item.at)}`)),
    ),
    line(
      button("Restore", () => restore(item)),
      item.type !== "cache" && purgeButton(item),
    ),
  );
}

export const forgotten = () =>
  rows(
    (offset) => read("GET forgotten", { offset }),
    forgottenRow,
    titled(
      heading("Forgotten", facts("What went with each comes back with it.")),
      empty("Nothing is forgotten", "What you forget stays here until you restore it or purge it."),
    ),
  );
