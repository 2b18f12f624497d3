// One turn as a chat, with the memories that it made beside it.
import { linkTo } from "./api.js";
import { endingBadge, fileLinks, speakerOf } from "./journal_rows.js";
import { passage } from "./passage.js";
import { facts, h, line, link, memoryRow, time, warn } from "./ui.js";

const KINDS = { choice: "answering", plan: "plan", summary: "summary of what came before", commit: "commit message" };
const MOST_COMMANDS_OPEN = 4;

/**
 * Passages are cut to a few hundred characters. Those of one message are joined again.
 * @param {Passage[]} passages
 */
function messagesOf(passages) {
  const messages = [];
  for (const said of passages) {
    const last = messages.at(-1)?.[0];
    const isSame =
      last?.speaker === said.speaker &&
      (said.speaker === "shell" || (last.kind === said.kind && last.step === said.step));
    if (isSame) messages.at(-1).push(said);
    else messages.push([said]);
  }
  return messages;
}

function commands(lines) {
  if (lines.length <= MOST_COMMANDS_OPEN) return h("div", { class: "shell" }, lines);
  const open = lines.some((each) => each.querySelector("mark, .passage-actions"));
  const errors = lines.some((each) => each.matches(".error")) && ", with errors";
  return h("details", { class: "shell", open }, h("summary", {}, `${lines.length} commands`, errors), lines);
}

/** @param {Passage[]} passages */
function message(passages, reader) {
  const [{ speaker, kind }] = passages;
  const successor = (said) => said?.is_replaced && said.correction?.id;
  const lines = passages.map((said, at) => passage(said, reader, successor(said) === successor(passages[at - 1])));
  if (speaker === "shell") return commands(lines);
  const labels = [...new Set(passages.map(({ label }) => label))].map(warn);
  return h(
    "div",
    { class: `message ${speaker}` },
    line(facts(speakerOf({ speaker, agent: reader.agent }), KINDS[kind]), labels),
    lines,
  );
}

/** @param {Turn} said */
export function turn({ id, passages, created_at, ending, files, memories, began_earlier, goes_on }, reader) {
  function beside(memory) {
    const row = memoryRow(memory);
    row.className += memory.id === reader.at ? " card chosen" : " card";
    return row;
  }
  const ofMemory = passages.find((said) => said.correction && !said.is_replaced)?.correction;
  const outcome = goes_on
    ? "Continues on the next page"
    : [files.length > 0 && "Changed", fileLinks(files), endingBadge(ending)];
  return h(
    "section",
    { class: "turn", tabindex: -1, "data-step": "", "data-key": `turn ${id}` },
    h(
      "div",
      { class: "when line" },
      facts(time(created_at), began_earlier && "continued"),
      ofMemory && warn(["Corrected: ", link(linkTo("memories", { id: ofMemory.id }), ofMemory.title)]),
    ),
    h(
      "div",
      { class: "said" },
      messagesOf(passages).map((each) => message(each, reader)),
      h("div", { class: "line dim" }, outcome),
    ),
    memories.length > 0 && h("aside", { "aria-label": "Memories of this turn" }, memories.map(beside)),
  );
}
