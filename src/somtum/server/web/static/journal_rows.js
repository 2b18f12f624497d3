// How the journal's things look in a list.
import { linkTo, sender } from "./api.js";
import {
  AGENTS,
  badge,
  button,
  code,
  counted,
  day,
  dim,
  done,
  facts,
  h,
  line,
  link,
  rendered,
  rowLink,
  time,
  warn,
} from "./ui.js";

const WORK = { todo: "To do", plan: "Plan", failure: "Still failing", interruption: "Interrupted" };
const MARKED = { done: "Done", dismissed: "Dismissed", open: "Reopened" };
const SPEAKERS = { user: "You", subagent: "Subagent", shell: "Shell", commit: "Commit" };
const ENDINGS = {
  question: "Ended on a question",
  failed: "Failed",
  interrupted: "Interrupted",
  unfinished: "Unfinished",
  "dead end": "Dead end",
  reverted: "Reverted",
};

export const toJournal = (parameters) => linkTo("timeline", parameters);
export const toFile = (file) => linkTo("graph", { file });
export const agentBadge = (agent) => badge(AGENTS[agent], "command");
export const endingBadge = (ending) => badge(ENDINGS[ending], "unfinished");
export const fileLinks = (files) => files.map((file) => link(toFile(file), code(file)));
export const speakerOf = ({ speaker, agent }) => SPEAKERS[speaker] ?? AGENTS[agent] ?? "Agent";
const clock = (moment) => new Date(moment).toLocaleTimeString("en", { timeStyle: "short" });

/** @param {Work} work */
export function workRow(work) {
  const send = sender();
  const set = (state) => send("PATCH work/", { id: work.item, body: { state } });
  const mark = (state) => async () => {
    await set(state);
    await done(`${MARKED[state]}: ${work.text}`, () => set(work.state).then(() => done("Put back")));
  };
  const isOpen = work.state === "open";
  return h(
    "div",
    { class: "item work", "data-key": work.item, tabindex: -1 },
    h(
      "div",
      {},
      h("a", { href: toJournal({ conversation: work.conversation, at: work.id }), "data-step": "" }, work.text),
      line(
        isOpen ? badge(WORK[work.kind], "unfinished") : badge(MARKED[work.state]),
        agentBadge(work.agent),
        facts(day(work.created_at), work.branch),
      ),
    ),
    line(
      isOpen ? [button("Done", mark("done")), button("Dismiss", mark("dismissed"))] : button("Reopen", mark("open")),
    ),
  );
}

/** @param {Entry} entry */
export const entryRow = (entry) =>
  rowLink(
    `${entry.date} ${entry.conversation}`,
    toJournal({ conversation: entry.conversation, start: entry.first_passage }),
    line(
      agentBadge(entry.agent),
      facts(
        clock(entry.created_at),
        entry.author,
        entry.branch,
        entry.ending ? counted(entry.turns, "turn") : counted(entry.turns, "memory", "memories"),
      ),
      endingBadge(entry.ending),
    ),
    h("strong", {}, entry.title),
    entry.topics.length > 0 && dim(`Also asked: ${entry.topics.join(" · ")}`),
    entry.correction &&
      dim(
        warn("Corrected: "),
        entry.correction.label ? `by a memory that is ${entry.correction.label}` : entry.correction.gist,
      ),
    entry.outcome && entry.outcome.replace(/\.$/, "") !== entry.title && dim(`Ended: ${entry.outcome}`),
    entry.files.length > 0 && h("p", { class: "dim files" }, entry.files.join("  ")),
  );

/** @param {Commit} commit */
export function commitRow({ hash, author, created_at, subject, reason, conversation }) {
  const href = conversation && toJournal({ conversation });
  return h(
    "a",
    { class: "row commit", href, "data-key": hash },
    line(code(hash.slice(0, 8)), h("span", {}, subject || "(no message is kept)"), facts(author, time(created_at))),
    reason && dim(reason),
  );
}

/** @param {Change} turn */
export const changeRow = (turn) =>
  rowLink(
    turn.id,
    toJournal({ conversation: turn.conversation, at: turn.id }),
    line(facts(time(turn.created_at), turn.branch, turn.file), warn(turn.label)),
    h("strong", {}, turn.asked),
    h("div", { class: "dim" }, turn.why),
  );

/** @param {Hit} hit */
export function hitRow(hit, q) {
  const href = toJournal({
    conversation: hit.conversation,
    at: hit.id,
    q,
    ...(hit.project_name && { project: hit.project }),
  });
  return h(
    "a",
    { class: "row hit", href, "data-key": hit.id },
    line(
      badge(hit.project_name, "pinned"),
      badge(speakerOf(hit)),
      facts(time(hit.created_at), hit.branch, hit.commit?.slice(0, 8)),
      warn(hit.label),
    ),
    h("div", {}, hit.rendered.map(rendered)),
  );
}

/** @param {Replies["GET journal/search"]} found */
export const matchCount = ({ total, has_weaker }) =>
  has_weaker ? `More than ${total} passages match` : counted(total, "passage matches", "passages match");

/** @param {Conclusion} told */
export function conclusion({ label, summary, said, corrections, files }) {
  const paragraph = (each, at) => [
    each.speaker !== said[at - 1]?.speaker && facts(speakerOf(each)),
    h("div", { class: `words ${each.speaker}` }, each.rendered.map(rendered)),
  ];
  return h(
    "div",
    { class: "conclusion" },
    warn(label),
    summary && h("p", {}, summary),
    said.map(paragraph),
    corrections.map(({ id, title }) => h("p", {}, warn("Corrected: "), link(linkTo("memories", { id }), title))),
    files.length > 0 && h("div", { class: "line dim" }, "Changed", fileLinks(files)),
  );
}
