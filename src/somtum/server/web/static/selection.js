// Ticking many memories, and acting on them at once.
import { sender } from "./api.js";
import { alsoText } from "./forgetting.js";
import { button, counted, done, h, keyed } from "./ui.js";

const DONE = {
  forget: "Forgot",
  restore: "Restored",
  pin: "Pinned",
  unpin: "Unpinned",
  tag: "Tagged",
  untag: "Untagged",
};
const memoriesCounted = (number) => counted(number, "memory", "memories");

/** `afterAction` gives the list its focus back. */
export function selection(afterAction) {
  /** @type {Map<string, { isAll: boolean, marked: Set<string> }>} By filters. With `isAll`, the marked are the exceptions. */
  const states = new Map();
  const boxes = new Map();
  let state = { isAll: false, marked: new Set() };
  let list = { filters: {}, ids: [], total: 0 };
  let anchor;
  const has = (id) => state.isAll !== state.marked.has(id);
  const size = () => (state.isAll ? list.total - state.marked.size : state.marked.size);

  const onAll = () => reset(!(state.isAll && state.marked.size === 0));
  const all = h("input", { type: "checkbox", "aria-label": "Select all that match", ...keyed("a"), onclick: onAll });
  const count = h("strong", { role: "status" });
  const tag = h("input", {
    placeholder: "tag",
    "aria-label": "Tag for the selected",
    ...keyed("t"),
    required: true,
    maxlength: 200,
  });
  const between = button(
    "Select between",
    () => setRange(list.ids.find(has), list.ids.findLast(has), true),
    keyed("b"),
  );
  function onsubmit(event) {
    event.preventDefault();
    return act(event.submitter?.value ?? "tag");
  }
  const bar = h(
    "div",
    { class: "bulk line", role: "group", "aria-label": "The selected memories", hidden: true },
    count,
    between,
    button("Forget", () => act("forget"), keyed("f")),
    button("Restore", () => act("restore"), keyed("r")),
    button("Pin", () => act("pin"), keyed("p")),
    button("Unpin", () => act("unpin")),
    h(
      "form",
      { class: "line", onsubmit },
      tag,
      h("button", { value: "tag" }, "Tag"),
      h("button", { value: "untag" }, "Untag"),
    ),
    button("Deselect", () => reset(), keyed("d")),
  );

  function paint() {
    for (const [id, box] of boxes) box.checked = has(id);
    all.checked = size() > 0 && size() === list.total;
    all.indeterminate = size() > 0 && !all.checked;
    bar.hidden = size() === 0;
    between.hidden = state.isAll || size() < 2;
    count.textContent = `${size().toLocaleString()} selected`;
  }

  function reset(toAll = false, which = state) {
    which.isAll = toAll;
    which.marked.clear();
    anchor = null;
    paint();
  }

  function setRange(from, to, ticked) {
    const ends = [list.ids.indexOf(list.ids.includes(from) ? from : to), list.ids.indexOf(to)];
    for (const id of list.ids.slice(Math.min(...ends), Math.max(...ends) + 1)) {
      if (ticked === state.isAll) state.marked.delete(id);
      else state.marked.add(id);
    }
    paint();
  }

  /** @param {MemoryRow} memory */
  function checkbox({ id, title }) {
    function onclick(event) {
      setRange(event.shiftKey ? anchor : id, id, event.target.checked);
      anchor = id;
    }
    boxes.set(
      id,
      h("input", { type: "checkbox", "aria-label": `Select “${title}”`, checked: has(id), tabindex: -1, onclick }),
    );
    return boxes.get(id);
  }

  /**
   * Takes up the ticks of the list that is about to be painted. What has left it is no longer selected.
   * @param {Replies["GET memories"]} page
   */
  function follow(filters, page) {
    const { memories, total } = page;
    const name = JSON.stringify(filters);
    state = states.get(name) ?? { isAll: false, marked: new Set() };
    states.set(name, state);
    list = { filters, ids: memories.map(({ id }) => id), total };
    boxes.clear();
    const gone = [...state.marked].filter((id) => !list.ids.includes(id));
    // An exception may only have moved to a later page, where "all" would take it.
    if (state.isAll && gone.length) reset();
    for (const id of gone) state.marked.delete(id);
    paint();
  }

  async function act(action) {
    const [send, asked, acted] = [sender(), size(), state];
    const which = state.isAll ? { matching: list.total, without: [...state.marked] } : { ids: [...state.marked] };
    bar.inert = true;
    try {
      const { changed, undo, also } = await send("POST tidy", {
        body: { action, tag: tag.value, ...which },
        ...list.filters,
      });
      const skipped = changed < asked ? `; ${(asked - changed).toLocaleString()} left unchanged` : "";
      const putBack = () =>
        send("DELETE tidy/", { id: undo }).then((back) => done(`Put back ${memoriesCounted(back.changed)}`));
      reset(false, acted);
      await done(`${DONE[action]} ${memoriesCounted(changed)}${skipped}. ${alsoText(also)}`, changed > 0 && putBack);
      afterAction();
    } catch (error) {
      await done(error.message);
    } finally {
      bar.inert = false;
    }
  }

  return { all, bar, checkbox, follow };
}
