// The frame of the page: project, views and theme.
import "./keys.js";
import { api, empty, frame, h, linkTo, place, toast, track } from "./ui.js";

// The view NAME is the function NAME of NAME.js, which is loaded when it is first opened.
const VIEWS = ["memories", "timeline", "review", "injections", "charts", "graph", "log"];
const CONTROLS = "a[href], button, input, select, textarea, summary";
const main = document.querySelector("main");
const projects = document.getElementById("project");
let home, shown, drawnAddress, drawing = 0;

/** Nothing of the view on screen may act any more. */
function leave() {
  frame.viewNumber++;
  shown = null;
  main.inert = true;
}

async function build(view) {
  try {
    const module = await import(`./${view}.js`).catch(() => {
      throw new Error("Somtum is not answering. Run `somtum serve` and open its new address.");
    });
    return await module[view](frame.redraw);
  } catch (error) {
    return empty("This could not be loaded", error.message);
  }
}

async function draw() {
  const { project = home } = place();
  const view = VIEWS.includes(place().view) ? place().view : VIEWS[0];
  const [key, mine] = [`${project} ${view}`, ++drawing];
  const isRedrawn = drawnAddress === location.hash;
  drawnAddress = location.hash;
  projects.value = project;
  for (const link of document.querySelectorAll("header nav a")) {
    link.href = linkTo({ view: link.dataset.view });
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
  if (shown?.key !== key) leave();
  // A view that can follow the address by itself keeps its scroll position and focus.
  else if (shown.element.follow) return shown.element.follow({ reload: isRedrawn });
  const element = await build(view);
  if (mine !== drawing) return;
  const focused = [...main.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
  shown = { key, element };
  main.replaceChildren(element);
  main.inert = false;
  if (isRedrawn) main.querySelectorAll(CONTROLS)[focused]?.focus({ preventScroll: true });
  element.onShown?.();
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const { dataset } = document.documentElement;
  localStorage.theme = dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
}

async function start() {
  const known = await api("projects", { project: "" });
  home = known.current;
  projects.append(...known.projects.map(({ id, label, name, root }) =>
    h("option", { value: id, title: root }, label ?? name)));
  addEventListener("hashchange", () => {
    drawnAddress = null;
    frame.redraw();
  });
  await draw();
}

frame.redraw = () => track(draw());
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
document.getElementById("theme").addEventListener("click", switchTheme);
document.querySelector("header nav").append(...VIEWS.map((view) =>
  h("a", { href: linkTo({ view }), "data-view": view }, view[0].toUpperCase() + view.slice(1))));
projects.addEventListener("change", () => {
  leave();
  location.hash = linkTo({ project: projects.value, view: place().view });
});
addEventListener("unhandledrejection", (event) => toast(event.reason.message));
await track(start());
