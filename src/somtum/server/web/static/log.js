// The hook log.
import { frame, GLOBAL, linkTo, place, read } from "./api.js";
import { card, code, columnView, empty, h, link, pageTitle } from "./ui.js";

const LEVELS = { warning: "Warning: ", error: "Error: " };

const clock = (moment) => new Date(moment).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium" });
const changed = (change) => linkTo("log", { ...place(), ...change });

/** @param {LogLine} line */
const entry = ({ at, project, source, level, message }) =>
  h(
    "li",
    { class: level },
    at && h("time", { datetime: new Date(at).toISOString() }, clock(at)),
    source && [h("span", {}, project || "no project"), h("span", {}, source)],
    h("p", {}, LEVELS[level], message),
  );

async function parts() {
  const { errors, all } = place();
  const of = !all && frame.project !== GLOBAL && frame.project;
  const entries = await read("GET log/entries", { errors, of });
  return [
    pageTitle(
      "Hook log",
      of ? "This project, newest first. " : "All projects, newest first. ",
      frame.project !== GLOBAL && [
        link(changed({ all: of && "1" }), of ? "Show all projects" : "Show this project"),
        " · ",
      ],
      link(changed({ errors: !errors && "1" }), errors ? "Show every line" : "Show only errors"),
    ),
    entries.length
      ? h("ol", { class: "log card" }, entries.map(entry))
      : card(empty(errors ? "No errors" : "No hook has run yet", code("somtum doctor"), " checks the wiring.")),
  ];
}

export default () => columnView(parts);
