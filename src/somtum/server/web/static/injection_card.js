// One text that a hook sent: its trigger, its reason, the text itself, and its sources.
import { button, h, here, linkTo, time, toast } from "./ui.js";

export const TRIGGERS = {
  prompt: "With a prompt",
  past_work: "A question about past work",
  cache_hint: "A cached answer, as a hint",
  cache_answer: "A cached answer, in the model's place",
  file: "Before a file was opened",
  gate: "In place of a large file",
  error: "After an error",
  start: "At a conversation's start",
  subagent: "At a subagent's start",
  warm_start: "A warm start",
};
const STARTS = { startup: "new", resume: "resumed", clear: "cleared", compact: "compacted", fork: "forked" };
const TYPES = { memory: "Memory", thread: "Thread", passage: "Passage", conversation: "Conversation", cache: "Cached answer" };
const STATES = { forgotten: "Forgotten since", edited: "Edited since", superseded: "Corrected since", gone: "No longer used" };

const inTimeline = (conversation, at) => linkTo({ view: "timeline", conversation, at });

function correctLink({ type, id, conversation }) {
  if (type === "memory") return h("a", { href: linkTo({ id, edit: "1" }) }, "Correct");
  if (type === "passage" || type === "thread") return h("a", { href: inTimeline(conversation, id.replace(/\.t$/, ".0")) }, "Correct");
  return type === "conversation" && h("a", { href: inTimeline(conversation) }, "Read");
}

function facts({ type, global, confidence, matched, cosine, reason }, kind) {
  return [
    global ? "Global memory" : TYPES[type],
    kind === "prompt" && confidence != null && `${Math.round(confidence * 100)}% confident`,
    matched?.length > 0 && `matched ${matched.join(", ")}`,
    cosine != null && `closeness ${cosine.toFixed(2)}`,
    reason,
  ].filter(Boolean).join(" · ");
}

/** Every card that names the source follows the change, and the page keeps its place. */
async function setForgotten(origin, { type, id }, forgotten) {
  await origin.api("sent/source", { method: "PATCH", body: { type, id, forgotten } });
  await origin.refresh(() => {
    for (const row of document.querySelectorAll(`[data-source="${CSS.escape(`${type} ${id}`)}"]`)) {
      row.showState(forgotten ? "forgotten" : "live");
    }
  });
}

function sourceRow(source, kind) {
  const note = h("span", { class: "warn" });
  let isForgotten;
  const toggle = button("", async () => {
    const [origin, forgetting] = [here(), !isForgotten];
    await setForgotten(origin, source, forgetting);
    if (!forgetting) return toast("Restored");
    toast(`Forgot “${source.title}”`, async () => {
      await setForgotten(origin, source, false);
      toast("Restored");
    });
  });
  const correct = correctLink(source);
  const row = h("li", { "data-source": `${source.type} ${source.id}` },
    h("div", {}, h("strong", {}, source.title), h("p", { class: "dim" }, facts(source, kind), " ", note)),
    source.state !== "gone" && [correct, toggle]);
  row.showState = (state) => {
    isForgotten = state === "forgotten";
    note.textContent = STATES[state] ?? "";
    toggle.textContent = isForgotten ? "Restore" : source.type === "conversation" ? "Forget all of it" : "Forget";
    if (correct) correct.hidden = isForgotten;
  };
  row.showState(source.state);
  return row;
}

function trigger({ kind, subject, prompt, session_id }) {
  if (kind === "start") return STARTS[subject] && h("p", { class: "dim" }, `The conversation was ${STARTS[subject]}.`);
  if (subject) return h("blockquote", {}, h("code", {}, subject));
  return prompt && h("blockquote", {}, h("a", { href: inTimeline(session_id, prompt.id) }, prompt.text));
}

function explanation({ kind, reason, text, sources, held_back }) {
  const rows = (list) => h("ul", {}, list.map((source) => sourceRow(source, kind)));
  return [
    h("p", { class: "dim" }, reason),
    text && h("pre", { tabindex: "0", "aria-label": "The text as sent" }, text),
    kind === "gate" && h("p", { class: "dim" },
      "The outline comes from the file itself. To stop this, add the file to the setting ",
      h("code", {}, "file_gating.exclude_globs"), "."),
    sources.length > 0 && rows(sources),
    held_back.length > 0 && h("details", { open: !text },
      h("summary", { class: "dim" }, `${held_back.length} held back`), rows(held_back)),
  ];
}

const cost = ({ text, tokens }) => text && `about ${tokens.toLocaleString()} tokens`;

export const card = (sent) =>
  h("section", { class: "card sent", tabindex: "-1", "data-step": "" },
    h("div", { class: "line" }, h("h2", {}, TRIGGERS[sent.kind]),
      h("span", { class: "dim" }, [time(sent.at), sent.agent, cost(sent)].filter(Boolean).join(" · "))),
    trigger(sent),
    explanation(sent),
    sent.session_id && h("p", { class: "dim line" },
      h("a", { href: linkTo({ view: "injections", conversation: sent.session_id }) }, "All that this conversation was told"),
      sent.is_in_journal && h("a", { href: inTimeline(sent.session_id) }, "Read the conversation")));

export const trialCard = (sent) =>
  h("div", { class: "sent" },
    h("div", { class: "line" }, h("h2", {}, sent.text ? "The agent would be told" : "The agent would be told nothing"),
      h("span", { class: "dim" }, cost(sent))),
    explanation(sent));
