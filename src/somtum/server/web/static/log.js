// The hook log.
import { api, column, empty, h, linkTo, place } from "./ui.js";

export async function log() {
  const { errors } = place();
  const lines = (await api("log", { errors })).map((line) => h("div", { class: /ERROR|WARN/.test(line) && "warn" }, line));
  const other = h("a", { href: linkTo({ view: "log", errors: errors ? "" : "1" }) }, errors ? "Show every line" : "Show only errors");
  return column("Hook log", ["All projects, newest first. ", other],
    lines.length ? [h("div", { class: "log card padded" }, lines)] : [],
    empty(errors ? "No errors" : "No hook has run yet", h("code", {}, "somtum doctor"), " checks the wiring."));
}
