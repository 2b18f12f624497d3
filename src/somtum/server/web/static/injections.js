// What the agent was told, and a box to try a prompt.
import { frame, GLOBAL, linkTo, place, read, request } from "./api.js";
import { sentCard, TRIGGERS, trialCard } from "./injection_card.js";
import {
  AGENTS,
  card,
  code,
  counted,
  dim,
  empty,
  fill,
  h,
  keyed,
  link,
  paged,
  pageTitle,
  searchBox,
  select,
  showValues,
  warn,
} from "./ui.js";

const KINDS = { "": "Any trigger", ...TRIGGERS, silent: "Prompts that got nothing" };
const FILTERS = ["kind", "silence", "agent", "conversation", "q"];

const wanted = () => Object.fromEntries(FILTERS.map((name) => [name, place()[name] ?? ""]));
const address = (change) => linkTo("injections", { ...wanted(), ...change });

/** @param {Replies["POST sent/trial"]} tried */
const trialCards = ({ now, with_model }) => [
  trialCard(now),
  with_model &&
    h(
      "details",
      {},
      h(
        "summary",
        { class: "dim heading" },
        "No agent's window has the model loaded, so a hook ranks by keywords. With one open, this differs.",
      ),
      trialCard(with_model),
    ),
];

function trialBox() {
  const result = h("div", { "aria-live": "polite" });
  function onkeydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    prompt.form.requestSubmit();
  }
  const prompt = h("textarea", { rows: 1, required: true, ...keyed("t"), onkeydown });
  let tried;
  /** Tries the last prompt again, and gives the function that paints that. */
  async function load(send = read) {
    const answer = tried && (await send("POST sent/trial", { body: { prompt: tried } }));
    return () => fill(result, answer && trialCards(answer));
  }
  async function onsubmit(event) {
    event.preventDefault();
    tried = prompt.value.trim();
    (await load(request))();
  }
  const label = h("label", {}, "Try a prompt, as in a new conversation. Nothing is recorded.", prompt);
  const element = h(
    "div",
    { class: "card trial" },
    h("form", { onsubmit }, label, h("button", { class: "primary" }, "Try")),
    result,
  );
  return { element, load };
}

/** @param {Replies["GET sent"]} page */
function totals({ total, silences, is_off }) {
  const silent = silences.reduce((sum, [, count]) => sum + count, 0);
  const reason = ([silence, count]) =>
    h("li", {}, link(address({ kind: "silent", silence }), `${count.toLocaleString()}: ${silence}`));
  const { conversation, silence } = wanted();
  return [
    is_off && warn("Injection is off or paused here. Prompts are not recorded meanwhile."),
    silent > 0 &&
      h(
        "div",
        { class: "dim silences" },
        `${counted(silent, "prompt")} got nothing:`,
        h("ul", {}, silences.map(reason)),
      ),
    conversation &&
      dim(`Only conversation ${conversation.slice(-8)}. `, link(address({ conversation: "" }), "Show all")),
    total > 0 && h("p", { class: "dim", role: "status" }, counted(total, "record"), silence && ` where ${silence}`),
  ];
}

const nothing = () =>
  Object.values(wanted()).some(Boolean)
    ? empty("Nothing matches", "Try fewer filters.")
    : empty(
        "Nothing has been told yet",
        "Ask the agent about earlier work, or try a prompt above or with ",
        code("somtum why PROMPT"),
        ".",
      );

/** @returns {View} */
export default function injections() {
  const title = pageTitle(
    "What was the agent told?",
    "Each text that a hook sent, exactly as it was sent, newest first.",
  );
  if (frame.project === GLOBAL) {
    const advice = empty(
      "Choose a project",
      "An agent is told things in a project. Global memories show there too, marked as such.",
    );
    return { element: h("div", { class: "column stack" }, title, card(advice)), load: async () => () => {} };
  }
  const agents = select({ name: "agent", "aria-label": "Agent" }, { "": "Any agent", ...AGENTS });
  const oninput = ({ target }) => frame.narrow(address({ silence: "", [target.name]: target.value }));
  const bar = h(
    "div",
    { class: "filters", oninput },
    searchBox("Search what was told", "A prompt, words or an id"),
    select({ name: "kind", "aria-label": "Trigger" }, KINDS),
    agents,
  );
  const [trial, results] = [trialBox(), h("div", { class: "stack" })];

  async function load(isReload) {
    const [list, filters] = [h("div", { class: "stack" }), wanted()];
    /** @type {Replies["GET sent"]} */
    let page;
    await paged(list, async () => {
      page = await read("GET sent", { ...filters, before: page?.next });
      list.append(...page.cards.map(sentCard));
      return Boolean(page.next);
    });
    const paintTrial = isReload && (await trial.load());
    return () => {
      if (paintTrial) paintTrial();
      for (const option of agents.options) option.hidden = Boolean(option.value) && !page.agents.includes(option.value);
      showValues(bar, filters);
      fill(results, totals(page), page.total ? list : card(nothing()));
    };
  }

  return { element: h("div", { class: "column stack" }, title, trial.element, bar, results), load };
}
