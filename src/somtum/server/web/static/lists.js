// The views that are one column: timeline, review, injections and the log.
import { api, button, counted, empty, forget, h, linkTo, onMemory, place, row, time } from "./ui.js";

const CONVERSATIONS_AT_ONCE = 20;
const OCCASIONS = { prompt: "With a prompt", file: "Before a file was opened", error: "After an error", start: "At the start", subagent: "To a subagent" };

const column = (title, about, items, ifNone) => h("div", { class: "column stack" },
  h("div", {}, h("h1", {}, title), h("p", { class: "dim" }, about)),
  items.length ? items : h("div", { class: "card" }, ifNone));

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

export async function injections() {
  const candidate = ({ id, title, told, reason, matched, confidence, cosine }, event) =>
    h("a", { class: told ? "row" : "row held", href: linkTo({ id }) },
      h("strong", {}, title),
      h("span", { class: "dim" }, [
        event === "prompt" && `${Math.round(confidence * 100)}% confident`,
        matched.length > 0 && `matched ${matched.join(", ")}`,
        cosine !== null && `closeness ${cosine.toFixed(2)}`,
        reason,
      ].filter(Boolean).join(" · ")));
  const card = ({ at, event, method, tokens, candidates }) => {
    const [told, held] = [true, false].map((wanted) =>
      candidates.filter((each) => each.told === wanted).map((each) => candidate(each, event)));
    return h("section", { class: "card" },
      h("div", { class: "heading line" }, h("h2", {}, OCCASIONS[event] ?? event),
        h("span", { class: "dim" }, `${time(at)} · ${method} · ${told.length ? `about ${tokens} tokens` : "nothing was told"}`)),
      told,
      held.length > 0 && h("details", {}, h("summary", { class: "row dim" }, `${held.length} held back`), held));
  };
  return column("Injections", "What the agent was told lately, and why. Prompts themselves are not kept.",
    (await api("injections")).map(card),
    empty("Nothing has been told yet", "Ask about earlier work, or try a prompt with ", h("code", {}, "somtum why PROMPT"), "."));
}

export async function log() {
  const { errors } = place();
  const lines = (await api("log", { errors })).map((line) => h("div", { class: /ERROR|WARN/.test(line) && "warn" }, line));
  const other = h("a", { href: linkTo({ view: "log", errors: errors ? "" : "1" }) }, errors ? "Show every line" : "Show only errors");
  return column("Hook log", ["All projects, newest first. ", other],
    lines.length ? [h("div", { class: "log card padded" }, lines)] : [],
    empty(errors ? "No errors" : "No hook has run yet", h("code", {}, "somtum doctor"), " checks the wiring."));
}
