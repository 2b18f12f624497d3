// One text that a hook sent: its trigger, its reason, the text itself, and its sources.
import { linkTo } from "./api.js";
import { forget, restore } from "./forgetting.js";
import { AGENTS, button, code, dim, facts, h, line, link, time, warn } from "./ui.js";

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
const TYPES = {
  memory: "Memory",
  thread: "Thread",
  passage: "Passage",
  conversation: "Conversation",
  cache: "Cached answer",
};
const STATES = {
  forgotten: "Forgotten since",
  edited: "Edited since",
  superseded: "Corrected since",
  gone: "No longer used",
};

const inTimeline = (conversation, at = "") => linkTo("timeline", { conversation, at });

/** @param {Source} source */
function correctLink({ type, id, conversation }) {
  if (type === "memory") return link(linkTo("memories", { id, edit: "1" }), "Correct");
  if (type === "conversation") return link(inTimeline(conversation), "Read");
  return type !== "cache" && link(inTimeline(conversation, id.replace(/\.t$/, ".0")), "Correct");
}

/** @param {Source} source */
function sourceRow(source, kind) {
  const { type, state, confidence, matched, cosine } = source;
  const verdict = facts(
    source.global ? "Global memory" : TYPES[type],
    kind === "prompt" && confidence != null && `${Math.round(confidence * 100)}% confident`,
    matched?.length > 0 && `matched ${matched.join(", ")}`,
    cosine != null && `closeness ${cosine.toFixed(2)}`,
    source.reason,
  );
  const buttons =
    state === "forgotten"
      ? button("Restore", () => restore(source))
      : [correctLink(source), button(type === "conversation" ? "Forget all of it" : "Forget", () => forget(source))];
  return h(
    "li",
    {},
    h("div", {}, h("strong", {}, source.title), dim(verdict, " ", warn(STATES[state]))),
    state !== "gone" && buttons,
  );
}

/** @param {Sent} sent */
function trigger({ kind, subject, prompt, session_id }) {
  if (kind === "start") return STARTS[subject] && dim(`The conversation was ${STARTS[subject]}.`);
  if (subject) return h("blockquote", {}, code(subject));
  return prompt && h("blockquote", {}, link(inTimeline(session_id, prompt.id), prompt.text));
}

/** @param {Sent} sent */
function explanation({ kind, reason, text, sources, held_back }) {
  const rows = (list) =>
    h(
      "ul",
      {},
      list.map((source) => sourceRow(source, kind)),
    );
  const open = !text || held_back.some(({ state }) => state === "forgotten");
  return [
    dim(reason),
    text && h("pre", { tabindex: 0, "aria-label": "The text as sent" }, text),
    kind === "gate" &&
      dim(
        "The outline comes from the file itself. To stop this, add the file to the setting ",
        code("file_gating.exclude_globs"),
        ".",
      ),
    sources.length > 0 && rows(sources),
    held_back.length > 0 &&
      h("details", { open }, h("summary", { class: "dim" }, `${held_back.length} held back`), rows(held_back)),
  ];
}

const cost = ({ text, tokens }) => text && `about ${tokens.toLocaleString()} tokens`;

/** @param {Sent} sent */
export const sentCard = (sent) =>
  h(
    "section",
    { class: "card sent", tabindex: -1, "data-step": "", "data-key": sent.id },
    line(
      h("h2", {}, sent.text ? TRIGGERS[sent.kind] : "A prompt that got nothing"),
      facts(time(sent.at), AGENTS[sent.agent], cost(sent)),
    ),
    trigger(sent),
    explanation(sent),
    sent.session_id &&
      h(
        "p",
        { class: "dim line" },
        link(linkTo("injections", { conversation: sent.session_id }), "All that this conversation was told"),
        sent.is_in_journal && link(inTimeline(sent.session_id), "Read the conversation"),
      ),
  );

/** @param {Sent} sent */
export const trialCard = (sent) =>
  h(
    "div",
    { class: "sent" },
    line(h("h2", {}, sent.text ? "The agent would be told" : "The agent would be told nothing"), facts(cost(sent))),
    explanation(sent),
  );
