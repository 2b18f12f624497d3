// One turn as a chat, with the memories that it made beside it.
import { endingBadge, facts, fileLinks } from "./journal_lists.js";
import { passageActions } from "./passage_actions.js";
import { speakerOf } from "./passage_hits.js";
import { rendered } from "./rendered.js";
import { h, linkTo, place, row, time } from "./ui.js";

const KINDS = { choice: "answering", plan: "plan", summary: "summary of what came before", commit: "commit message" };
const MOST_COMMANDS_OPEN = 4;

/** Passages are cut to a few hundred characters. Those of one message are joined again. */
function messagesOf(passages) {
  const messages = [];
  for (const passage of passages) {
    const last = messages.at(-1)?.[0];
    const isSame = last?.speaker === passage.speaker
      && (passage.speaker === "shell" || (last.kind === passage.kind && last.step === passage.step));
    if (isSame) messages.at(-1).push(passage);
    else messages.push([passage]);
  }
  return messages;
}

const words = (passage, target) => [
  h("div", { class: `passage ${passage.kind}`, "aria-current": passage.id === target && "location" },
    passage.rendered.map(rendered)),
  passage.id === target && passageActions(passage.id),
];

function commands(passages, target) {
  const hasErrors = passages.some(({ kind }) => kind === "error");
  const lines = passages.map((passage) => words(passage, target));
  if (lines.length <= MOST_COMMANDS_OPEN) return h("div", { class: "shell" }, lines);
  const isWanted = lines.some(([line]) => line.ariaCurrent || line.querySelector("mark"));
  return h("details", { class: "shell", open: isWanted },
    h("summary", {}, `${lines.length} commands`, hasErrors && ", with errors"),
    lines);
}

function message(passages, agent, target, turnLabel) {
  const [{ speaker, kind }] = passages;
  if (speaker === "shell") return commands(passages, target);
  const labels = [...new Set(passages.map(({ label }) => label))].filter((label) => label && label !== turnLabel);
  return h("div", { class: `message ${speaker}` },
    h("div", { class: "line" },
      facts(speakerOf({ speaker, agent }), KINDS[kind]),
      labels.map((label) => h("span", { class: "warn" }, label))),
    passages.map((passage) => words(passage, target)));
}

export function memoryCard(memory, chosenId) {
  const link = row(memory.is_dead_end ? { ...memory, title: memory.title.replace(/^Dead end: /, "") } : memory);
  link.classList.add("card");
  link.classList.toggle("chosen", memory.id === chosenId);
  if (memory.is_dead_end) link.querySelector(".kind").replaceWith(h("span", { class: "kind bugfix" }, "Dead end"));
  return link;
}

export function turn({ passages, created_at, ending, files, memories, began_earlier, goes_on }, { agent, target, chosenId }) {
  // A label that all of the turn has is said once.
  const label = passages.every((passage) => passage.label === passages[0].label) && passages[0].label;
  // Back from a memory or a file then returns to this turn.
  function markPlace({ target: clicked }) {
    if (clicked.closest("a[href^='#']")) history.replaceState(null, "", linkTo({ ...place(), at: "", start: passages[0].id }));
  }
  const outcome = goes_on ? ["Continues on the next page"] : [files.length > 0 && "Changed", fileLinks(files), endingBadge(ending)];
  return h("section", { class: "turn", tabindex: "-1", "data-step": true, onclick: markPlace },
    h("div", { class: "when line" },
      facts(time(created_at), began_earlier && "continued"),
      label && h("span", { class: "warn" }, label)),
    h("div", { class: "said" },
      messagesOf(passages).map((each) => message(each, agent, target, label)),
      h("div", { class: "line dim" }, outcome)),
    memories.length > 0 && h("aside", { "aria-label": "Memories of this turn" },
      memories.map((memory) => memoryCard(memory, chosenId))));
}
