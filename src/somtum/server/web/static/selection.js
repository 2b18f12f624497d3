// Ticking many memories, and acting on them at once.
import { button, counted, h, here, toast } from "./ui.js";

const DONE = { forget: "Forgot", restore: "Restored", pin: "Pinned", unpin: "Unpinned", tag: "Tagged", untag: "Untagged" };
const memoriesCounted = (number) => counted(number, "memory", "memories");

/** `list` has `ids()` in order, `total()`, `filters()` and `reload()`. */
export function selection(list) {
  // With `isAll`, `marked` holds the exceptions.
  let isAll = false, anchor;
  const marked = new Set();
  const boxes = new Map();
  const has = (id) => isAll !== marked.has(id);
  const size = () => (isAll ? list.total() - marked.size : marked.size);

  const keyed = (label, key, onclick) =>
    h("button", { type: "button", onclick, "aria-keyshortcuts": key, title: `Key: ${key}` }, label);
  const all = h("input", { type: "checkbox", "aria-label": "Select all that match", "aria-keyshortcuts": "a",
    title: "Select all that match. Key: a", onclick: () => reset(!(isAll && marked.size === 0)) });
  const count = h("strong", { role: "status" });
  const tag = h("input", { placeholder: "tag", "aria-label": "Tag for the selected", "aria-keyshortcuts": "t", required: true, maxlength: 200 });
  const between = keyed("Select between", "b", () => {
    const ticked = list.ids().filter(has);
    setRange(ticked[0], ticked.at(-1), true);
  });
  const onTag = (event) => {
    event.preventDefault();
    return act(event.submitter?.value ?? "tag");
  };
  const bar = h("div", { class: "bulk line", role: "group", "aria-label": "The selected memories", hidden: true },
    count, between,
    keyed("Forget", "f", () => act("forget")),
    keyed("Restore", "r", () => act("restore")),
    keyed("Pin", "p", () => act("pin")),
    button("Unpin", () => act("unpin")),
    h("form", { class: "line", onsubmit: onTag }, tag,
      h("button", { value: "tag" }, "Tag"), h("button", { value: "untag" }, "Untag")),
    keyed("Deselect", "d", () => reset()));

  function paint() {
    for (const [id, box] of boxes) box.checked = has(id);
    all.checked = size() > 0 && size() === list.total();
    all.indeterminate = size() > 0 && !all.checked;
    bar.hidden = size() === 0;
    between.hidden = isAll || size() < 2;
    count.textContent = `${size().toLocaleString()} selected`;
  }

  function reset(toAll = false) {
    isAll = toAll;
    anchor = null;
    marked.clear();
    paint();
  }

  function setRange(from, to, ticked) {
    const ids = list.ids();
    const ends = [ids.indexOf(ids.includes(from) ? from : to), ids.indexOf(to)];
    for (const id of ids.slice(Math.min(...ends), Math.max(...ends) + 1)) {
      if (ticked === isAll) marked.delete(id);
      else marked.add(id);
    }
    paint();
  }

  function checkbox({ id, title }) {
    const onclick = (event) => {
      setRange(event.shiftKey ? anchor : id, id, event.target.checked);
      anchor = id;
    };
    boxes.set(id, h("input", { type: "checkbox", "aria-label": `Select “${title}”`, checked: has(id), tabindex: -1, onclick }));
    return boxes.get(id);
  }

  /** What has left the list is no longer selected. */
  function keepListed() {
    const listed = new Set(list.ids());
    const gone = [...boxes.keys()].filter((id) => !listed.has(id));
    // An exception may only have moved to a later page, where "all" would take it.
    if (isAll && gone.some((id) => marked.has(id))) reset();
    for (const id of gone) {
      boxes.delete(id);
      marked.delete(id);
    }
    paint();
  }

  async function act(action) {
    const [origin, asked] = [here(), size()];
    const which = isAll ? { matching: list.total(), without: [...marked] } : { ids: [...marked] };
    bar.inert = true;
    try {
      const { changed, undo } = await origin.api("tidy", { method: "POST", body: { action, tag: tag.value, ...which }, ...list.filters() });
      const skipped = changed < asked ? `; ${(asked - changed).toLocaleString()} left unchanged` : "";
      toast(`${DONE[action]} ${memoriesCounted(changed)}${skipped}`, changed > 0 && (async () => {
        const undone = await origin.api(`tidy/${undo}`, { method: "DELETE" });
        toast(`Put back ${memoriesCounted(undone.changed)}`);
        await origin.refresh(list.reload);
      }));
      reset();
    } catch (error) {
      toast(error.message);
    } finally {
      bar.inert = false;
      await origin.refresh(list.reload);
    }
  }

  return { all, bar, checkbox, keepListed, reset };
}
