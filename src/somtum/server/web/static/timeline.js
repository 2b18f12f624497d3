// The journal: days and conversations.
import { api, button, column, counted, empty, h, linkTo, row, time } from "./ui.js";

const CONVERSATIONS_AT_ONCE = 20;

export async function timeline() {
  const card = ({ session_id, ended_at, count, source, branch, memories }) => h("section", { class: "card" },
    h("div", { class: "heading line" },
      h("h2", {}, { manual: "Added directly", import: "Imported" }[session_id] ?? time(ended_at)),
      h("span", { class: "dim" }, [source, branch].filter(Boolean).join(" · ")),
      h("a", { class: "dim", href: linkTo({ session_id }) }, counted(count, "memory", "memories"))),
    memories.toReversed().map((memory) => row(memory)));
  async function page(offset) {
    const found = await api("timeline", { offset });
    const more = button("Earlier", async () => more.replaceWith(...(await page(offset + found.length))), "more");
    return [...found.map(card), ...(found.length === CONVERSATIONS_AT_ONCE ? [more] : [])];
  }
  return column("Timeline", "What each conversation left behind, newest first.", await page(0),
    empty("No conversations yet", h("code", {}, "somtum backfill"), " reads this project's past ones."));
}
