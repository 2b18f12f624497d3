// Reading one memory.
import { frame, linkTo, place, request, setAddress } from "./api.js";
import { draftOf } from "./drafts.js";
import { forget, purgeButton, restore } from "./forgetting.js";
import { form } from "./form.js";
import { AGENTS, badges, button, code, h, KINDS, keyed, line, link, rendered, time, warn } from "./ui.js";

const SOURCES = {
  ...AGENTS,
  manual: "Written by you",
  mcp: "Stored by the agent",
  distilled: "Distilled by a model",
  brief: "A line of the brief",
};

function definitions(rows) {
  const given = Object.entries(rows).filter(([, value]) => value);
  return h(
    "dl",
    { class: "facts" },
    given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/**
 * What happened to a memory's files; false if nothing did.
 * @param {ChangedFiles} memory
 */
export function changedFiles({ changed_files }) {
  const items = Object.entries(changed_files).map(([file, change]) => h("li", {}, code(file), warn(` was ${change}`)));
  return items.length > 0 && h("ul", { class: "changed-files" }, items);
}

/** @param {Memory} memory */
function freshness({ files, is_checked }) {
  if (!files.length) return "Not tied to any code";
  return is_checked ? "No sign that its code has moved on" : "Not checked: its code is not at hand";
}

/** @param {Memory} memory */
function about(memory) {
  const links = (values, addressOf) => values.length > 0 && line(values.map((value) => link(addressOf(value), value)));
  const project = memory.scope === "global" && { project: memory.project_id };
  const conversation = linkTo("timeline", { conversation: memory.conversation, at: memory.id });
  return definitions({
    Files: links(memory.files_now, (file) => linkTo("graph", { file, ...project })),
    Tags: links(memory.tags, (tag) => linkTo("memories", { tag })),
    Source: [
      SOURCES[memory.source] ?? memory.source ?? "Imported",
      memory.author && `, by ${memory.author}`,
      memory.conversation && [" · ", h("a", { href: conversation, ...keyed("c") }, "Read the conversation")],
    ],
    Corrects: memory.corrects.length > 0 && link(linkTo("timeline", { at: memory.corrects[0] }), "A passage"),
    Branch: memory.git_branch && links([memory.git_branch], (branch) => linkTo("timeline", { branch })),
    Freshness: changedFiles(memory) || memory.label || freshness(memory),
    "Last recalled": memory.last_confirmed_at && time(memory.last_confirmed_at),
    "Replaced by": memory.superseded_by && link(linkTo("memories", { id: memory.superseded_by }), memory.superseded_by),
    Id: code(memory.id),
  });
}

/** @param {Version} version */
const earlier = (version, bringBack) =>
  h(
    "details",
    { class: "version" },
    h(
      "summary",
      { class: "dim" },
      `${version.rival ? "A rival text" : "Until"} ${time(version.replaced_at)}: ${version.title}`,
      h("div", {}, `${version.rival ? "Now, by comparison" : "Then"}: ${version.changes.join("; ")}`),
    ),
    definitions({
      Text: version.body,
      Kind: KINDS[version.kind],
      Files: version.files.join("\n"),
      Tags: version.tags.join(", "),
    }),
    button("Bring this back", bringBack),
  );

/**
 * `address` gives that of the list, with any more parameters.
 * @param {Memory} memory
 */
export function detail(memory, address) {
  if (place().edit || draftOf(memory)) return form(memory, address);
  /** @type {Item} */
  const item = { type: "memory", id: memory.id, title: memory.title };
  // One that was only previewed becomes the chosen one, so that it stays on screen.
  const chosen = (action) => () => {
    setAddress(address({ id: memory.id }));
    return action();
  };
  const act = (action, number = 0) =>
    chosen(() => request("PATCH memories/", { id: memory.id, body: { action, number } }).then(frame.reload));
  function edit() {
    setAddress(address({ id: memory.id, edit: "1" }));
    const editor = form(memory, address);
    article.replaceWith(editor);
    editor.querySelector("input").focus();
  }
  const buttons =
    memory.deleted_at || memory.superseded_by
      ? [
          button(
            "Restore",
            chosen(() => restore(item)),
            { class: "primary" },
          ),
          purgeButton(item, () => setAddress(address())),
        ]
      : [
          button("Edit", edit, keyed("e")),
          button(memory.pinned ? "Unpin" : "Pin as a rule", act(memory.pinned ? "unpin" : "pin"), keyed("p")),
          button(
            "Forget",
            chosen(() => forget(item)),
            keyed("f"),
          ),
        ];
  const article = h(
    "article",
    { class: "padded stack" },
    badges(memory),
    h("h1", {}, memory.title),
    line(buttons),
    memory.body && h("div", { class: "text" }, memory.rendered.map(rendered)),
    about(memory),
    memory.history.length > 0 && h("h2", {}, "History"),
    memory.history.toReversed().map((version) => earlier(version, act("bring_back", version.number))),
  );
  return article;
}
