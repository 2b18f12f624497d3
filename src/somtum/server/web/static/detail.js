// Reading one memory.
import { draftOf } from "./drafts.js";
import { form } from "./form.js";
import { AGENTS, rendered } from "./rendered.js";
import { KINDS, badges, button, forget, h, here, linkTo, place, stylesheet, time } from "./ui.js";

await stylesheet("detail.css");

const SOURCES = { ...AGENTS, manual: "Written by you", mcp: "Stored by the agent", distilled: "Distilled by a model" };

const definitions = (rows) => h("dl", { class: "facts" }, Object.entries(rows).filter(([, value]) => value)
  .map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));

/** What happened to a memory's files; false if nothing did. */
export function changedFiles(memory) {
  const items = Object.entries(memory.changed_files).map(([file, change]) =>
    h("li", {}, h("code", {}, file), h("span", { class: "warn" }, ` was ${change}`)));
  return items.length > 0 && h("ul", { class: "changed-files" }, items);
}

function freshness(memory) {
  if (!memory.files.length) return "Not tied to any code";
  return memory.is_checked ? "No sign that its code has moved on" : "Not checked: its code is not at hand";
}

function source(memory) {
  const conversation = linkTo({ view: "timeline", conversation: memory.conversation, at: memory.id });
  return [
    SOURCES[memory.source] ?? memory.source ?? "Imported",
    memory.author && `, by ${memory.author}`,
    memory.conversation && [" · ", h("a", { href: conversation, "aria-keyshortcuts": "c", title: "Key: c" }, "Read the conversation")],
  ];
}

function facts(memory) {
  const links = (values, addressOf) => values.length > 0 &&
    h("span", { class: "line" }, values.map((value) => h("a", { href: linkTo(addressOf(value)) }, value)));
  const project = memory.scope === "global" && { project: memory.project_id };
  const rows = {
    Files: links(memory.files, (file) => ({ view: "graph", file, ...project })),
    Tags: links(memory.tags, (tag) => ({ tag })),
    Source: source(memory),
    Branch: memory.git_branch && links([memory.git_branch], (branch) => ({ branch })),
    Freshness: changedFiles(memory) || memory.label || freshness(memory),
    "Last recalled": memory.last_confirmed_at && time(memory.last_confirmed_at),
    "Replaced by": memory.superseded_by && h("a", { href: linkTo({ id: memory.superseded_by }) }, memory.superseded_by),
    Id: h("code", {}, memory.id),
  };
  return definitions(rows);
}

function earlier(version, bringBack) {
  const when = time(version.replaced_at);
  return h("details", { class: "version" },
    h("summary", { class: "dim" },
      `${version.rival ? "A rival text" : "Until"} ${when}: ${version.title}`,
      h("div", {}, `${version.rival ? "Now, by comparison" : "Then"}: ${version.changes.join("; ")}`)),
    definitions({
      Text: version.body,
      Kind: KINDS[version.kind],
      Files: version.files.join("\n"),
      Tags: version.tags.join(", "),
    }),
    button("Bring this back", bringBack));
}

export function detail(memory, back, changed) {
  const isLive = !memory.deleted_at && !memory.superseded_by;
  const backLink = h("a", { class: "back dim", href: back }, "← All memories");
  const editor = () => {
    const element = form(memory, changed);
    element.prepend(backLink);
    return element;
  };
  // Another view may link straight to the form.
  const { edit: isLinkToForm, ...rest } = place();
  if (isLinkToForm) history.replaceState(null, "", linkTo(rest));
  if (isLive && (isLinkToForm || draftOf(memory))) {
    const element = editor();
    if (isLinkToForm) requestAnimationFrame(() => element.querySelector("textarea").focus());
    return element;
  }
  const act = (action, number) => async () => {
    const origin = here();
    const result = await origin.onMemory(memory.id, "PATCH", { action, number });
    await origin.refresh(() => changed(result));
  };
  const keyed = (label, key, onclick) => h("button", { onclick, "aria-keyshortcuts": key, title: `Key: ${key}` }, label);
  const edit = () => {
    const element = editor();
    article.replaceWith(element);
    element.querySelector("input").focus();
  };
  const article = h("article", { class: "padded stack" },
    backLink,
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
    memory.history.toReversed().map((version) => earlier(version, act("bring_back", version.number))));
  return article;
}
