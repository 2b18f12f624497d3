// What the agent was told, and a box to try a prompt.
import { card, trialCard, TRIGGERS } from "./injection_card.js";
import { api, button, counted, empty, h, latest, linkTo, place, select, stylesheet } from "./ui.js";

await stylesheet("injections.css");

const KINDS = { "": "Any trigger", ...TRIGGERS, silent: "Prompts that got nothing" };
const TYPING_PAUSE = 200;

function wanted() {
  const { kind = "", agent = "", conversation = "", q = "" } = place();
  return { kind, agent, conversation, q };
}

function trialBox() {
  const [result, begin] = [h("div", { "aria-live": "polite" }), latest()];
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  const prompt = h("textarea", { rows: "1", required: "", "aria-keyshortcuts": "t", onkeydown });
  const onsubmit = async (event) => {
    event.preventDefault();
    const isLatest = begin();
    const sent = await api("sent/trial", { method: "POST", body: { prompt: prompt.value } });
    if (isLatest()) result.replaceChildren(trialCard(sent));
  };
  return h("div", { class: "card trial" },
    h("form", { onsubmit },
      h("label", {}, "Try a prompt, as in a new conversation. Nothing is recorded.", prompt),
      h("button", { class: "primary" }, "Try")),
    result);
}

function filterBar(agents, reload) {
  let timer;
  const apply = (name, value) => {
    history.replaceState(history.state, "", linkTo({ view: "injections", ...wanted(), [name]: value }));
    return reload();
  };
  const { kind, agent, conversation, q } = wanted();
  return h("div", { class: "filters" },
    h("input", { type: "search", value: q, placeholder: "Words, a file or an id", "aria-label": "Search what was told",
      "aria-keyshortcuts": "/",
      oninput: ({ target }) => {
        clearTimeout(timer);
        timer = setTimeout(() => target.isConnected && apply("q", target.value), TYPING_PAUSE);
      } }),
    select({ "aria-label": "Trigger", onchange: ({ target }) => apply("kind", target.value) }, KINDS, kind),
    select({ "aria-label": "Agent", onchange: ({ target }) => apply("agent", target.value) },
      { "": "Any agent", ...Object.fromEntries(agents.map((name) => [name, name])) }, agent),
    conversation && h("a", { class: "dim", href: linkTo({ view: "injections", kind, agent, q }) },
      `Only conversation ${conversation.slice(-8)}. Show all`));
}

function nothing() {
  return h("div", { class: "card" }, Object.values(wanted()).some(Boolean)
    ? empty("Nothing matches", "Try fewer filters.")
    : empty("Nothing has been told yet", "Ask the agent about earlier work, or try a prompt above or with ",
      h("code", {}, "somtum why PROMPT"), "."));
}

const frame = (...parts) => h("div", { class: "column stack" },
  h("div", {}, h("h1", {}, "What was the agent told?"),
    h("p", { class: "dim" }, "Each text that a hook sent, exactly as it was sent, newest first.")),
  parts);

export async function injections() {
  if (document.getElementById("project").value === "__global__") {
    return frame(h("div", { class: "card" },
      empty("Choose a project", "An agent is told things in a project. Global memories show there too, marked as such.")));
  }
  const [filters, count, list] = [h("div"), h("p", { class: "dim", role: "status" }), h("div", { class: "stack" })];
  const begin = latest();
  let next;

  /** Without `before`, it starts the list again. Returns nothing if a later load has begun. */
  async function load(before) {
    const isLatest = begin();
    const page = await api("sent", { ...wanted(), before });
    if (!isLatest()) return;
    const cards = page.cards.map(card);
    if (before) list.append(...cards);
    else list.replaceChildren(...(cards.length ? cards : [nothing()]));
    if (before) cards[0]?.focus();
    next = page.next;
    more.hidden = !next;
    count.textContent = page.total ? counted(page.total, "record", "records") : "";
    return page;
  }

  async function follow() {
    const page = await load();
    if (page) filters.replaceChildren(filterBar(page.agents, load));
  }

  const more = button("Show more", () => load(next), "more");
  await follow();
  return Object.assign(frame(trialBox(), filters, count, list, more), { follow });
}
