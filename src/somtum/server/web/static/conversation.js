// Reading a conversation page by page, thread by thread.
import { frame, linkTo, setAddress } from "./api.js";
import { turn } from "./chat.js";
import { forget, purgeButton, restore } from "./forgetting.js";
import { agentBadge, conclusion, toJournal } from "./journal_rows.js";
import { badge, button, code, copyButton, counted, dim, facts, h, keyed, line, link, memoryRow, time } from "./ui.js";

const notice = (...text) => h("p", { class: "notice" }, text);

/** @param {Conversation} found */
function pager({ id, page, pages }, q) {
  if (pages === 1) return false;
  const address = (number) => toJournal({ conversation: id, page: number, q });
  const to = (label, number, key = "") =>
    number === page || number < 1 || number > pages
      ? facts(label)
      : h("a", { href: address(number), ...keyed(key) }, label);
  const number = h("input", { type: "number", min: 1, max: pages, value: page, required: true, "aria-label": "Page" });
  function onsubmit(event) {
    event.preventDefault();
    location.hash = address(number.valueAsNumber);
  }
  return h(
    "form",
    { class: "pager line", onsubmit },
    to("First", 1),
    to("← Earlier", page - 1, "h"),
    h("span", { class: "dim" }, "Page ", number, ` of ${pages.toLocaleString()}`),
    to("Later →", page + 1, "l"),
    to("Last", pages),
  );
}

/** @param {Conversation} found */
function notices({ summary, forgotten_at, turns, target }, at) {
  if (forgotten_at) {
    const what = summary ? "Its earlier turns were" : "This conversation was";
    return notice(`${what} forgotten on ${time(forgotten_at)}. The agent is told nothing of what is forgotten.`);
  }
  const forgotten = link(toJournal({ list: "forgotten" }), "See what is forgotten");
  if (!summary) return notice("Each of its turns is forgotten or was taken back. ", forgotten);
  if (!turns.length) {
    return notice(
      "The journal has no words of this conversation, only its memories. ",
      code("somtum backfill"),
      " adds them if the agent still has the transcript.",
    );
  }
  return at && !target && notice("What this link leads to is forgotten or not in the journal. ", forgotten);
}

/** @param {Conversation} found */
function header({ id, title, summary, resume, memory_count, forgotten_at, turns }, back) {
  /** @type {Item} */
  const item = { type: "conversation", id, title };
  const isCommit = id.startsWith("commit:");
  const about =
    summary &&
    line(
      isCommit ? code(id.slice(7, 15)) : agentBadge(summary.agent),
      facts(time(summary.created_at), summary.author, !isCommit && turns.length && counted(summary.turns, "turn")),
      summary.branch && dim(link(toJournal({ branch: summary.branch }), summary.branch)),
      memory_count > 0 &&
        dim(link(linkTo("memories", { session_id: id }), counted(memory_count, "memory", "memories"))),
      !isCommit && dim(link(linkTo("injections", { conversation: id }), "What the agent was told")),
    );
  return h(
    "div",
    { class: "stack" },
    h("a", { class: "dim", href: back, ...keyed("b") }, "← Timeline"),
    h("h1", { tabindex: -1 }, title),
    about,
    summary &&
      resume &&
      h(
        "div",
        { class: "line small" },
        facts("To carry it on, run"),
        code(resume),
        copyButton(resume, "the resume command"),
      ),
    line(
      forgotten_at && button("Restore", () => restore(item), { class: "primary" }),
      summary && button(isCommit ? "Forget commit" : "Forget conversation", () => forget(item), keyed("F")),
      purgeButton(item, () => setAddress(back)),
    ),
  );
}

/** @param {Conversation} found */
export function conversation(found, { at = "", q = "" }, back) {
  const reader = { id: found.id, agent: found.summary?.agent, at, target: at && found.target, q };
  const inThreads = found.turns.map((each, number) => {
    const [id, title] = [each.thread, found.threads[each.thread]];
    const isStart = id !== found.turns[number - 1]?.thread && !found.id.startsWith("commit:");
    function forgetThread() {
      // Pages are cut anew, so the address names this place in the text.
      frame.rename(toJournal({ conversation: found.id, start: each.passages[0].id, q }));
      return forget({ type: "thread", id, title });
    }
    const isCarriedOn = id !== `${each.id}.t` || each.began_earlier;
    return [
      isStart &&
        h(
          "div",
          { class: "thread-start line small" },
          badge(isCarriedOn ? "Thread, continued" : "Thread", "pinned"),
          h("h2", {}, title),
          button("Forget thread", forgetThread),
        ),
      turn(each, reader),
      each.conclusion &&
        h(
          "details",
          { class: "thread-end" },
          h("summary", {}, "This thread's conclusion, as an agent is told it"),
          conclusion(each.conclusion),
        ),
    ];
  });
  return h(
    "article",
    { class: "conversation stack" },
    header(found, back),
    notices(found, at),
    pager(found, q),
    inThreads,
    found.memories_without_turns.map((memory) => h("div", { class: "card" }, memoryRow(memory))),
    pager(found, q),
  );
}

/** Goes to the chosen passage, or to the turn of the passage `start`, or else to the top. */
export function pointOut(element, start) {
  const passage = element.querySelector(".passage[aria-current]");
  const startsAt = start && element.querySelector(`[data-key="${CSS.escape(start)}"]`)?.closest(".turn");
  const wanted = passage?.closest(".turn") ?? (startsAt !== element.querySelector(".turn") && startsAt);
  (wanted || element.querySelector("h1")).focus({ preventScroll: true });
  if (passage) passage.scrollIntoView({ block: "center" });
  else if (wanted) wanted.scrollIntoView();
  else scrollTo(0, 0);
}
