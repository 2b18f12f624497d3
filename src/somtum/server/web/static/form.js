// Writing and editing a memory.
import { KINDS, api, button, h, onMemory, select, toast } from "./ui.js";

export function form(memory, changed) {
  const field = (label, control) => h("label", {}, label, control);
  const items = (typed) => typed.split("\n").map((item) => item.trim()).filter(Boolean);
  const problem = h("p", { class: "warn", role: "alert" });

  async function onsubmit(event) {
    event.preventDefault();
    const typed = Object.fromEntries(new FormData(event.target));
    const body = { ...typed, files: items(typed.files), tags: items(typed.tags.replaceAll(",", "\n")) };
    try {
      const saved = await (memory ? onMemory(memory.id, "PUT", body) : api("memories", { method: "POST", body }));
      toast("Saved");
      await changed(saved);
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  return h("form", { class: "padded stack", onsubmit },
    h("h1", {}, memory ? "Edit this memory" : "A new memory"),
    field("Title", h("input", { name: "title", maxlength: 80, value: memory?.title })),
    field("Text, in Markdown", h("textarea", { name: "body", rows: 8 }, memory?.body)),
    field("Kind", select({ name: "kind" }, KINDS, memory?.kind)),
    field("Files, one on each line", h("textarea", { name: "files", rows: 2 }, memory?.files.join("\n"))),
    field("Tags, with commas between", h("input", { name: "tags", value: memory?.tags.join(", ") })),
    problem,
    h("div", { class: "line" }, h("button", { class: "primary" }, "Save"), button("Cancel", () => changed(memory))));
}
