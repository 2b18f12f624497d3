// Correcting or forgetting the passage that a link or a search led to.
import { button, h, here, toast } from "./ui.js";

export function passageActions(id) {
  const draftKey = `correction ${id}`;
  const sender = (origin) => (action, text) =>
    origin.api(`passages/${encodeURIComponent(id)}`, { method: "PATCH", body: { action, text } });

  async function forget() {
    const origin = here();
    const { name } = await sender(origin)("forget");
    toast(`Forgot ${name}`, async () => {
      await sender(origin)("restore");
      toast("Restored");
      await origin.refresh();
    });
    await origin.refresh();
  }

  async function correct(event) {
    event.preventDefault();
    const origin = here();
    await sender(origin)("correct", text.value);
    sessionStorage.removeItem(draftKey);
    toast("Saved as a memory, which the agent is told in the passage's place");
    await origin.refresh();
  }

  function setOpen(isOpen) {
    [form.hidden, choices.hidden] = [!isOpen, isOpen];
    if (!isOpen) sessionStorage.removeItem(draftKey);
    (isOpen ? text : choices.firstChild).focus();
  }

  const draft = sessionStorage.getItem(draftKey);
  const text = h("textarea", { rows: 2, required: true, oninput: () => sessionStorage.setItem(draftKey, text.value) }, draft);
  const form = h("form", { class: "stack", hidden: !draft, onsubmit: correct },
    h("label", {}, "What is right?", text),
    h("div", { class: "line" }, h("button", { class: "primary" }, "Save"), button("Cancel", () => setOpen(false))));
  const choices = h("div", { class: "line", hidden: Boolean(draft) },
    h("button", { onclick: () => setOpen(true), "aria-keyshortcuts": "e", title: "Key: e" }, "Correct this"),
    button("Forget this", forget));
  return h("div", { class: "passage-actions" }, choices, form);
}
