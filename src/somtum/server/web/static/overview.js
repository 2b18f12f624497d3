// The first screen: the brief, the open work, and how the latest threads ended.
import { frame, GLOBAL, linkTo, read, sender } from "./api.js";
import { forget } from "./forgetting.js";
import { conclusion, toJournal, workRow } from "./journal_rows.js";
import {
  badge,
  button,
  card,
  code,
  columnView,
  counted,
  day,
  dim,
  done,
  empty,
  facts,
  h,
  heading,
  line,
  link,
  pageTitle,
  textForm,
  time,
  warn,
} from "./ui.js";

const WORK_SHOWN = 5;

/** @param {BriefLine} told */
function briefLine({ id, text, pinned, edited, redundant, is_cut, sources }) {
  const send = sender();
  async function save(typed) {
    const { note } = await send("PATCH brief/", { id, body: { text: typed, base: text } });
    return [`Saved. ${note}`];
  }
  const buttons = line(
    button("Edit", () => (is_cut ? location.assign(linkTo("memories", { id, edit: "1" })) : open())),
    button("Forget", () => forget({ type: "memory", id, title: text })),
  );
  const { form, open } = textForm({ name: `line ${id}`, label: "The line", initial: text, buttons, save });
  const source = (each) =>
    h("li", {}, link(toJournal({ conversation: each.conversation, at: each.id }), each.text), " ", facts(each.date));
  const origin = sources.length
    ? h(
        "details",
        { class: "dim" },
        h("summary", {}, counted(sources.length, "source")),
        h("ul", {}, sources.map(source)),
      )
    : dim(link(linkTo("memories", { id }), "Its memory"));
  const marks = [
    pinned && badge("Pinned", "pinned"),
    edited && badge("Yours"),
    redundant && warn("Not told: an instruction file says it"),
  ];
  return h(
    "div",
    { class: "item told", "data-key": id, tabindex: -1, "data-step": "" },
    h("div", {}, h("p", {}, text, is_cut && "…"), line(marks), origin),
    buttons,
    form,
  );
}

/** @param {Replies["GET brief"]} brief */
function lastUpdate({ updated_at, added, removed }) {
  const send = sender();
  const undo = () => send("DELETE brief/update").then(() => done("The update is taken back"));
  return (
    updated_at &&
    h(
      "details",
      { class: "update" },
      h(
        "summary",
        { class: "dim" },
        `The update of ${time(updated_at)}: ${added.length} added, ${removed.length} removed`,
      ),
      removed.map((text) => h("del", {}, text)),
      added.map((text) => h("ins", {}, text)),
      button("Take this update back", undo),
    )
  );
}

/** @param {Conclusion} told */
const thread = (told) =>
  h(
    "div",
    { class: "thread stack", "data-key": told.id },
    h(
      "a",
      { href: toJournal({ conversation: told.conversation, start: told.id }), "data-step": "" },
      h("strong", {}, told.subject),
    ),
    facts(day(told.created_at), told.branch),
    conclusion(told),
  );

async function parts() {
  const title = pageTitle(
    "What will my agent be told here?",
    "The brief and the open work at each start, and a thread's conclusion when a prompt bears on it. ",
    link(linkTo("injections"), "Try a prompt"),
  );
  if (frame.project === GLOBAL)
    return [title, card(empty("Choose a project", "Pinned global memories show in its brief."))];
  const [brief, work, threads] = await Promise.all([read("GET brief"), read("GET work"), read("GET journal/threads")]);
  const isWritten = brief.lines.some((each) => each.sources.length);
  const none = (...advice) => h("p", { class: "dim item" }, h("span", {}, advice));
  return [
    title,
    card(
      heading("The brief"),
      brief.lines.map(briefLine),
      brief.more_pinned > 0 &&
        none(
          link(linkTo("memories", { state: "pinned" }), `${brief.more_pinned} more are pinned`),
          ", and are not told.",
        ),
      lastUpdate(brief),
      !isWritten &&
        none(
          code("somtum brief --update"),
          " has your model write it from your conversations. Pinned memories are told too.",
        ),
    ),
    card(
      heading(
        "Open work",
        dim(link(toJournal({ list: "open" }), "All"), " · ", link(toJournal({ list: "closed" }), "Done and dismissed")),
      ),
      work.items.length ? work.items.slice(0, WORK_SHOWN).map(workRow) : none("Nothing is left open."),
    ),
    card(
      heading("Recent threads", dim(link(toJournal({}), "The timeline"))),
      threads.length
        ? threads.map(thread)
        : none("None yet. ", code("somtum backfill"), " reads this project's past conversations."),
    ),
  ];
}

export default () => columnView(parts, "overview");
