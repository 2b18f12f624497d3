// Memories that need a decision.
import { changedFiles } from "./detail.js";
import { api, button, column, empty, forget, h, here, row, toast } from "./ui.js";

const MOST_SHOWN = 50;

function card(memory, redraw) {
  const act = (action, outcome) => async () => {
    const origin = here();
    await origin.onMemory(memory.id, "PATCH", { action });
    toast(`${outcome} “${memory.title}”`);
    await origin.refresh(redraw);
  };
  const choices = memory.suggestion === "pin"
    ? [button("Pin", act("pin", "Pinned"), "primary"),
      button("Leave unpinned", act("decline_pin", "Left unpinned:")),
      h("span", { class: "warn" }, memory.reason)]
    : [button("Forget", () => forget(memory, redraw), "primary"), button("Still true", act("vouch", "Kept"))];
  return h("section", { class: "card" },
    row(memory), changedFiles(memory), h("div", { class: "suggestion line" }, choices));
}

export async function review(redraw) {
  const [found, { problem }] = await Promise.all([api("review"), api("review/folder")]);
  const items = [
    problem && h("div", { class: "card" }, empty("The code could not be checked", problem)),
    ...found.map((memory) => card(memory, redraw)),
    found.length === MOST_SHOWN && h("p", { class: "dim" }, `These are the newest ${MOST_SHOWN}. Any others follow as you decide.`),
  ];
  return column("Review", "Memories whose code has moved on, and rules worth pinning.", items.filter(Boolean),
    empty("Nothing to review", "Come back after a large refactoring."));
}
