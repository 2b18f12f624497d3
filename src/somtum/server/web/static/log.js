// The hook log.
import { api, column, empty, h, latest, linkTo, place, stylesheet } from "./ui.js";

await stylesheet("figures.css");

const LEVELS = { warning: "Warning: ", error: "Error: " };

const clock = (moment) => new Date(moment).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium" });

export async function log() {
  const view = h("div");
  const begin = latest();

  const narrowed = (change) => linkTo({ view: "log", errors: place().errors, of: place().of, ...change });

  const line = ({ at, project, project_id, source, level, message }) =>
    h("li", { class: level },
      at && h("time", { datetime: new Date(at).toISOString() }, clock(at)),
      project
        ? h("a", { href: narrowed({ of: project_id }), title: "Show only this project" }, project)
        : source && h("span", {}, "no project"),
      source && h("span", {}, source),
      h("p", {}, LEVELS[level], message));

  view.follow = async () => {
    const isLatest = begin();
    const { errors, of } = place();
    const entries = await api("log/entries", { errors, of });
    if (!isLatest()) return;
    const hadFocus = view.contains(document.activeElement);
    const about = [
      of ? ["One project, newest first. ", h("a", { href: narrowed({ of: "" }) }, "Show all projects"), " · "] : "All projects, newest first. ",
      h("a", { href: narrowed({ errors: errors ? "" : "1" }) }, errors ? "Show every line" : "Show only errors"),
    ];
    view.replaceChildren(column("Hook log", about,
      entries.length ? [h("ol", { class: "log card" }, entries.map(line))] : [],
      empty(errors ? "No errors" : "No hook has run yet", h("code", {}, "somtum doctor"), " checks the wiring.")));
    if (hadFocus) view.querySelector("a").focus();
  };
  await view.follow();
  return view;
}
