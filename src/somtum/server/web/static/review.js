// Memories that need a decision.
import { api, button, column, empty, forget, h, onMemory, row } from "./ui.js";

export async function review(redraw) {
  const card = (memory) => {
    const act = (action) => () => onMemory(memory.id, "PATCH", { action }).then(redraw);
    return h("section", { class: "card" }, row(memory), h("div", { class: "suggestion line" },
      memory.suggestion === "pin"
        ? [button("Pin", act("pin"), "primary"), button("Leave unpinned", act("decline_pin"))]
        : [button("Forget", () => forget(memory, redraw), "primary"), button("Still true", act("vouch"))],
      h("span", { class: "warn" }, memory.reason)));
  };
  return column("Review", "Memories whose code has moved on, and rules worth pinning.", (await api("review")).map(card),
    empty("Nothing to review", "Come back after a large refactoring."));
}
