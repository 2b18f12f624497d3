// Reading a conversation page by page, and forgetting or purging it.
import { memoryCard, turn } from "./chat.js";
import { agentBadge, facts, toJournal } from "./journal_lists.js";
import { api, button, counted, h, here, linkTo, time, toast } from "./ui.js";

const pathOf = (id) => `conversations/${encodeURIComponent(id)}`;
const notice = (...text) => h("p", { class: "notice" }, text);
const keyed = (key) => ({ "aria-keyshortcuts": key, title: `Key: ${key}` });

function pager({ id, page, pages }, q) {
  if (pages === 1) return false;
  const address = (number) => toJournal({ conversation: id, page: number, q });
  const link = (label, number, key) => (number === page || number < 1 || number > pages
    ? h("span", { class: "dim" }, label)
    : h("a", { href: address(number), ...(key && keyed(key)) }, label));
  const number = h("input", { type: "number", min: 1, max: pages, value: page, required: true, "aria-label": "Page" });
  function jump(event) {
    event.preventDefault();
    location.hash = address(number.valueAsNumber);
  }
  return h("form", { class: "pager line", onsubmit: jump },
    link("First", 1), link("← Earlier", page - 1, "h"),
    h("span", { class: "dim" }, "Page ", number, ` of ${pages.toLocaleString()}`),
    link("Later →", page + 1, "l"), link("Last", pages));
}

function actions({ id, title, summary, forgotten_at }, onPurged) {
  const origin = here();
  const send = (action) => origin.api(pathOf(id), { method: "PATCH", body: { action } });
  async function restore() {
    await send("restore");
    toast(`Restored “${title}”`);
    await origin.refresh();
  }
  async function forget() {
    await send("forget");
    toast(`Forgot “${title}” and its memories`, restore);
    await origin.refresh();
  }
  async function purge() {
    const { cautions } = await send("purge");
    toast(["Purged the conversation.", ...cautions].join(" "));
    await origin.refresh(() => onPurged(bar.isConnected));
  }
  function ask() {
    const cancel = button("Cancel", () => {
      bar.replaceChildren(...usual);
      usual.at(-1).focus();
    });
    bar.replaceChildren(h("div", { class: "notice line", role: "alert" },
      "Erase this conversation and its memories for good, from the backups too? There is no undo.",
      button("Purge for good", purge, "danger"), cancel));
    cancel.focus();
  }
  const usual = [
    forgotten_at && button("Restore", restore, "primary"),
    summary && h("button", { onclick: forget, ...keyed("f") }, "Forget conversation"),
    button("Purge…", ask),
  ].filter(Boolean);
  const bar = h("div", { class: "line" }, usual);
  return bar;
}

function notices({ summary, forgotten_at, turns, target }, at) {
  if (forgotten_at) {
    const what = summary ? "Its earlier turns were" : "This conversation was";
    return notice(`${what} forgotten on ${time(forgotten_at)}. The agent is told nothing of what is forgotten.`);
  }
  if (!summary) return notice("Each of its turns is forgotten or was taken back. Restoring a memory brings back its turn.");
  if (!turns.length) {
    return notice("The journal has no words of this conversation, only its memories. ",
      h("code", {}, "somtum backfill"), " adds them if the agent still has the transcript.");
  }
  return at && !target && notice("The turn that this link leads to is forgotten or not in the journal.");
}

function header(found, { back, onPurged }) {
  const { id, title, summary, resume, memory_count } = found;
  return h("div", { class: "stack" },
    h("a", { class: "dim", href: back, ...keyed("b") }, "← Timeline"),
    h("h1", { tabindex: "-1" }, title),
    summary && h("div", { class: "line" },
      agentBadge(summary.agent),
      facts(time(summary.created_at), summary.branch, found.turns.length && counted(summary.turns, "turn", "turns")),
      memory_count > 0 && h("a", { class: "dim", href: linkTo({ session_id: id }) }, counted(memory_count, "memory", "memories")),
      h("a", { class: "dim", href: linkTo({ view: "injections", conversation: id }) }, "What the agent was told"),
      h("code", { class: "dim" }, resume || id)),
    actions(found, onPurged));
}

/**
 * `at` points out a passage, or a memory's turn; `start` only opens at a passage's turn.
 * `ways.back` is the address of the list that led here, and `ways.onPurged` leaves for it.
 */
export async function conversation({ conversation: id, at, start, page, q }, ways) {
  const found = await api(pathOf(id || at), { at: at || start, page, q });
  const target = at && found.target;
  const view = h("article", { class: "conversation stack" },
    header(found, ways),
    notices(found, at),
    pager(found, q),
    found.turns.map((each) => turn(each, { agent: found.summary.agent, target, chosenId: at })),
    found.memories_without_turns.map((memory) => memoryCard(memory, at)),
    pager(found, q));

  view.onShown = () => {
    const passage = view.querySelector(".passage[aria-current]");
    const startsAt = found.turns.findIndex((each) => each.passages.some((said) => said.id === start));
    const wanted = passage?.closest(".turn") ?? (startsAt > 0 ? view.querySelectorAll(".turn")[startsAt] : null);
    (wanted ?? view.querySelector("h1")).focus({ preventScroll: true });
    if (passage) passage.scrollIntoView({ block: "center" });
    else if (wanted) wanted.scrollIntoView();
    else scrollTo(0, 0);
  };
  return view;
}
