// What the agent was given, and why.
import { api, column, empty, h, linkTo, time } from "./ui.js";

const OCCASIONS = { prompt: "With a prompt", file: "Before a file was opened", error: "After an error", start: "At the start", subagent: "To a subagent" };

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
