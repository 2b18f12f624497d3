// One passage of the reader: choosing it, correcting it and forgetting it.
import { frame, linkTo, sender } from "./api.js";
import { forget } from "./forgetting.js";
import { toJournal } from "./journal_rows.js";
import { button, done, h, keyed, line, link, rendered, textForm, warn } from "./ui.js";

const undoCorrection = (id, send = sender()) =>
  send("DELETE corrections/", { id }).then(() => done("The correction is undone"));

/** @param {Passage} said */
function actions({ id, title, is_replaced }) {
  const send = sender();
  async function save(text) {
    const saved = await send("POST corrections", { body: { passage: id, text } });
    return [
      `Saved. The agent is told this in the passage's place. ${saved.note}`,
      () => undoCorrection(saved.id, send),
    ];
  }
  const buttons = line(
    !is_replaced && button("Correct this", () => open(), keyed("e")),
    button("Forget this", () => forget({ type: "passage", id, title }), keyed("f")),
  );
  const { form, open } = textForm({ name: `correction ${id}`, label: "What is right?", buttons, save });
  return h("div", { class: "passage-actions small" }, buttons, form);
}

/** @param {Passage} said */
function words({ kind, correction, is_replaced, rendered: nodes }, isRepeat) {
  const original = h("div", { class: `words ${kind}` }, nodes.map(rendered));
  if (!is_replaced) return original;
  const inPlace =
    correction &&
    !isRepeat &&
    h(
      "div",
      { class: "correction" },
      h("div", { class: "words" }, correction.rendered.map(rendered)),
      h(
        "div",
        { class: "line small" },
        warn(correction.label ? `Corrected by a memory that is ${correction.label}` : "Corrected"),
        link(linkTo("memories", { id: correction.id }), "Open the correction"),
        button("Undo correction", () => undoCorrection(correction.id)),
      ),
    );
  const isMatchInOriginal = [inPlace || original, original].find((each) => each.querySelector("mark")) === original;
  return [
    inPlace,
    h("details", { class: "dim", open: isMatchInOriginal }, h("summary", {}, "What was said"), original),
  ];
}

/** A form that is open stays, with what was typed in it. */
function unchoose() {
  const chosen = document.querySelector(".passage[aria-current]");
  chosen?.removeAttribute("aria-current");
  chosen?.querySelector(".passage-actions:has(form[hidden])")?.remove();
}

/**
 * `isRepeat` says that its correction stands in the passage before it too.
 * @param {Passage} said
 */
export function passage(said, reader, isRepeat) {
  const isChosen = said.id === reader.target;
  function choose() {
    if (element.ariaCurrent) return;
    const { top } = element.getBoundingClientRect();
    unchoose();
    element.ariaCurrent = "location";
    if (!element.querySelector(".passage-actions")) element.append(actions(said));
    scrollBy(0, element.getBoundingClientRect().top - top);
    frame.rename(toJournal({ conversation: reader.id, at: said.id, q: reader.q }));
  }
  // Selecting text chooses nothing.
  const onclick = ({ target }) => !target.closest("a, button") && getSelection().isCollapsed && choose();
  const onfocus = () => element.matches(":focus-visible") && choose();
  const element = h(
    "div",
    {
      class: `passage ${said.kind}`,
      "data-key": said.id,
      tabindex: 0,
      "aria-current": isChosen && "location",
      onclick,
      onfocus,
    },
    words(said, isRepeat),
    (isChosen || sessionStorage.getItem(`correction ${said.id}`)) && actions(said),
  );
  return element;
}
