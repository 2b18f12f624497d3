// Memories that need a decision.
import { read, request } from "./api.js";
import { changedFiles } from "./detail.js";
import { forget } from "./forgetting.js";
import { button, card, columnView, dim, done, empty, h, memoryRow, pageTitle, warn } from "./ui.js";

const MOST_SHOWN = 50;

/** @param {Suggestion} memory */
function suggestion(memory) {
  const { id, title, reason } = memory;
  const act = (action, outcome) => () =>
    request("PATCH memories/", { id, body: { action } }).then(() => done(`${outcome} “${title}”`));
  const files = changedFiles(memory);
  const choices =
    memory.suggestion === "pin"
      ? [
          button("Pin", act("pin", "Pinned"), { class: "primary" }),
          button("Leave unpinned", act("decline_pin", "Left unpinned:")),
        ]
      : [
          button("Forget", () => forget({ type: "memory", id, title }), { class: "primary" }),
          button("Still true", act("vouch", "Kept")),
        ];
  const row = memoryRow(memory);
  row.removeAttribute("data-key");
  return h(
    "section",
    { class: "card", "data-key": id },
    row,
    files,
    h("div", { class: "suggestion line" }, choices, warn(reason)),
  );
}

async function parts() {
  const [found, { problem }] = await Promise.all([read("GET review"), read("GET review/folder")]);
  return [
    pageTitle("Review", "Memories whose code has moved on, and rules worth pinning."),
    problem && card(empty("The code could not be checked", problem)),
    !problem && !found.length && card(empty("Nothing to review", "Come back after a large refactoring.")),
    found.map(suggestion),
    found.length === MOST_SHOWN && dim(`These are the newest ${MOST_SHOWN}. Any others follow as you decide.`),
  ];
}

export default () => columnView(parts);
