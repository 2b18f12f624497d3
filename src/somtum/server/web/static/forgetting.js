// Forget, Restore and Purge, for any item. Each says what else goes.
import { request, sender } from "./api.js";
import { button, done, fill, h, line } from "./ui.js";

const MOST_NAMED = 4;

export function alsoText(also) {
  const rest = also.length - MOST_NAMED;
  return also.length ? `With it: ${also.slice(0, MOST_NAMED).join("; ")}${rest > 0 ? `; and ${rest} more` : ""}.` : "";
}

/** @param {Item} item */
export async function restore({ type, id }, send = sender()) {
  await send("PATCH items", { body: { type, id, action: "restore" } });
  await done("Restored");
}

/** @param {Item} item */
export async function forget(item) {
  const send = sender();
  const { also, cautions } = await send("PATCH items", { body: { type: item.type, id: item.id, action: "forget" } });
  await done([`Forgot “${item.title}”.`, alsoText(also), ...cautions].join(" "), () => restore(item, send));
}

/**
 * It asks first, in its own place. `leave` runs after the purge, if the question is still on screen.
 * @param {Item} item
 */
export function purgeButton({ type, id }, leave = () => {}) {
  async function purge() {
    const { cautions } = await request("PATCH items", { body: { type, id, action: "purge" } });
    if (question.isConnected) leave();
    await done([`Purged the ${type}.`, ...cautions].join(" "));
  }
  async function ask() {
    const also = await request("GET purge", { type, id });
    const cancel = button("Cancel", () => {
      question.replaceWith(opener);
      opener.focus();
    });
    const list =
      also.length > 0 &&
      h(
        "ul",
        {},
        also.map((each) => h("li", {}, each)),
      );
    const words = `Erase this ${type} for good, from the backups too? There is no undo. ${list ? "With it:" : "Nothing else goes."}`;
    opener.replaceWith(fill(question, words, list, line(button("Purge for good", purge, { class: "danger" }), cancel)));
    cancel.focus();
  }
  const question = h("div", { class: "question stack", role: "alert" });
  const opener = button("Purge…", ask);
  return opener;
}
