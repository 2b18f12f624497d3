// Reading one memory.
import { form } from "./form.js";
import { badges, button, forget, h, linkTo, onMemory, time } from "./ui.js";

const TAGS = new Set("p br em strong s code pre a ul ol li blockquote hr h1 h2 h3 h4 h5 h6 table thead tbody tr th td".split(" "));
const SOURCES = { "claude-code": "Claude Code", codex: "Codex", copilot: "Copilot CLI", gemini: "Gemini CLI", opencode: "OpenCode", cursor: "Cursor",
  manual: "Written by you", mcp: "Stored by the agent", distilled: "Distilled by a model" };

const rendered = (node) => typeof node === "string"
  ? node
  : h(TAGS.has(node.tag) ? node.tag : "span",
    node.href ? { href: node.href, rel: "noreferrer", target: "_blank" } : {},
    node.children.map(rendered));

function facts(memory) {
  const links = (name, values) => values.length > 0 &&
    h("span", { class: "line" }, values.map((value) => h("a", { href: linkTo({ [name]: value }) }, value)));
  const rows = {
    Files: links("file", memory.files),
    Tags: links("tag", memory.tags),
    Source: [SOURCES[memory.source] ?? memory.source ?? "Imported", memory.author && `, by ${memory.author}`],
    Branch: memory.git_branch && links("branch", [memory.git_branch]),
    Freshness: memory.label || (memory.files.length ? "No sign that its code has moved on" : "Not tied to any code"),
    "Last recalled": memory.last_confirmed_at && time(memory.last_confirmed_at),
    "Replaced by": memory.superseded_by && h("a", { href: linkTo({ id: memory.superseded_by }) }, memory.superseded_by),
    Id: h("code", {}, memory.id),
  };
  return h("dl", { class: "facts" }, Object.entries(rows).filter(([, value]) => value)
    .map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

export function detail(memory, back, changed) {
  const act = (action, number) => async () => changed(await onMemory(memory.id, "PATCH", { action, number }));
  const keyed = (label, key, onclick) => h("button", { onclick, "aria-keyshortcuts": key, title: `Key: ${key}` }, label);
  const edit = () => {
    const editor = form(memory, changed);
    article.replaceWith(editor);
    editor.querySelector("input").focus();
  };
  const isLive = !memory.deleted_at && !memory.superseded_by;
  const article = h("article", { class: "padded stack" },
    h("a", { class: "back dim", href: back }, "← All memories"),
    badges(memory),
    h("h1", {}, memory.title),
    h("div", { class: "line" }, isLive
      ? [keyed("Edit", "e", edit),
        keyed(memory.pinned ? "Unpin" : "Pin as a rule", "p", act(memory.pinned ? "unpin" : "pin")),
        keyed("Forget", "f", () => forget(memory, () => changed(memory)))]
      : button("Restore", act("restore"), "primary")),
    memory.body && h("div", { class: "text" }, memory.rendered.map(rendered)),
    facts(memory),
    memory.history.length > 0 && h("h2", {}, "History"),
    memory.history.toReversed().map((version) => h("details", { class: "version" },
      h("summary", { class: "dim" }, `${version.rival ? "A rival text" : "Until"} ${time(version.replaced_at)}: ${version.title}`),
      h("p", {}, version.body),
      button("Bring this back", act("bring_back", version.number)))));
  return article;
}
