// The frame of the page: project, views, theme and keys.
import { charts } from "./charts.js";
import { graph } from "./graph.js";
import { injections } from "./injections.js";
import { log } from "./log.js";
import { memories } from "./memories.js";
import { review } from "./review.js";
import { timeline } from "./timeline.js";
import { api, empty, h, linkTo, place, toast } from "./ui.js";

const VIEWS = { memories, timeline, review, injections, charts, graph, log };
const main = document.querySelector("main");
const projects = document.getElementById("project");
let home, shown, drawing = 0;

async function draw() {
  const { view = "memories", project = home } = place();
  const mine = ++drawing;
  projects.value = project;
  document.querySelector("nav").replaceChildren(...Object.keys(VIEWS).map((name) =>
    h("a", { href: linkTo({ view: name }), "aria-current": name === view && "page" },
      name[0].toUpperCase() + name.slice(1))));
  // A view that can follow the address by itself keeps its scroll position and focus.
  if (shown?.key === `${project} ${view}` && shown.element.follow) return shown.element.follow();
  const element = await (VIEWS[view] ?? memories)(draw).catch((error) =>
    empty("This could not be loaded", error.message));
  if (mine !== drawing) return;
  shown = { key: `${project} ${view}`, element };
  main.replaceChildren(element);
}

function step(by) {
  const rows = [...main.querySelectorAll("a.row")];
  const at = rows.includes(document.activeElement)
    ? rows.indexOf(document.activeElement)
    : rows.findIndex((row) => row.hasAttribute("aria-current"));
  const next = rows[document.activeElement.matches("input") ? 0 : at + by];
  next?.focus();
  if (next?.closest(".list") && matchMedia("(min-width: 56rem)").matches) next.click();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    if (event.key !== "ArrowDown" || !event.target.matches("[type=search]")) return;
  }
  const onRow = event.target.matches("a.row, input");
  const move = { j: 1, k: -1, ...(onRow && { ArrowDown: 1, ArrowUp: -1 }) }[event.key];
  const control = main.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!move && !control) return;
  event.preventDefault();
  if (move) step(move);
  else if (control.matches("input")) control.select();
  else control.click();
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const { dataset } = document.documentElement;
  localStorage.theme = dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
document.getElementById("theme").addEventListener("click", switchTheme);
projects.addEventListener("change", () => {
  location.hash = linkTo({ project: projects.value, view: place().view });
});
addEventListener("keydown", onKey);
addEventListener("hashchange", draw);
addEventListener("unhandledrejection", (event) => toast(event.reason.message));

const known = await api("projects", { project: "" });
home = known.current;
projects.append(...known.projects.map(({ id, name }) => h("option", { value: id }, name)));
await draw();
