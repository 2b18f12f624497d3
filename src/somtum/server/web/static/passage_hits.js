// Passages that match a search, and the way to them from the list of memories.
import { AGENTS, rendered } from "./rendered.js";
import { api, counted, h, linkTo, time } from "./ui.js";

export function speakerOf({ speaker, agent }) {
  return { user: "You", subagent: "Subagent", shell: "Shell" }[speaker] ?? AGENTS[agent] ?? "Agent";
}

export const hitRow = (passage, q) =>
  h("a", { class: "row hit", href: linkTo({ view: "timeline", conversation: passage.conversation, at: passage.id, q }) },
    h("span", { class: "line" },
      h("span", { class: "kind" }, speakerOf(passage)),
      h("span", { class: "dim" }, [time(passage.created_at), passage.branch].filter(Boolean).join(" · ")),
      passage.label && h("span", { class: "warn" }, passage.label)),
    h("div", {}, passage.rendered.map(rendered)));

export const matchCount = ({ total, has_weaker }) =>
  (has_weaker ? `More than ${total} passages match` : counted(total, "passage matches", "passages match"));

/** A line that leads to the journal. It stays hidden if there is nothing to lead to. */
export function passageMatches(q, file) {
  const line = h("p", { class: "count dim", hidden: true });
  function show(text) {
    line.append(h("a", { href: linkTo({ view: "timeline", q, file }) }, `${text} →`));
    line.hidden = false;
  }
  if (q?.trim()) {
    // The memories are the answer here, so a failure only leaves this line out.
    api("journal/search", { q, file }).then((found) => found.total && show(`${matchCount(found)} in conversations`), () => {});
  } else if (file) {
    show("Conversations that changed this file");
  }
  return line;
}
