// The frame of the page: project, views and theme.
import "./drafts.js";
import "./keys.js";
import { frame, GLOBAL, linkTo, NOT_ANSWERING, place, request, setAddress, track } from "./api.js";
import { restoreSpot, saveSpot, spotName } from "./spots.js";
import { card, empty, h, link, toast } from "./ui.js";

// The view NAME is made by the default export of NAME.js, which is loaded when it is first opened.
const VIEWS = ["overview", "memories", "timeline", "review", "injections", "charts", "graph", "log"];
const TYPING_PAUSE_MILLISECONDS = 150;
const main = document.querySelector("main");
const projects = document.querySelector("select");
const tabs = VIEWS.map((view) => h("a", {}, view[0].toUpperCase() + view.slice(1)));
/** @type {Map<string, View>} */
const views = new Map();
let home, shownSpot, isStale;
let drawing = new AbortController();

function viewName() {
  const { project, view, ...rest } = place();
  if (VIEWS.includes(view)) return view;
  return Object.keys(rest).length || frame.project === GLOBAL ? "memories" : "overview";
}

/** Nothing of the view on screen may act any more. */
function leave() {
  frame.shown = "";
  main.inert = isStale = true;
}

async function viewFor(name, key) {
  const module = await import(`./${name}.js`).catch(() => Promise.reject(new Error(NOT_ANSWERING)));
  if (!views.has(key)) views.set(key, module.default());
  return views.get(key);
}

/** The one place where a stale request is cancelled: each drawing aborts the one before it. */
async function draw(cause) {
  drawing.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  frame.signal = signal;
  projects.value = frame.project = place().project ?? home;
  const name = viewName();
  const key = `${frame.project} ${name}`;
  for (const [at, tab] of tabs.entries()) {
    Object.assign(tab, { href: linkTo(VIEWS[at]), ariaCurrent: VIEWS[at] === name ? "page" : null });
  }
  if (frame.shown !== key) leave();
  isStale ||= cause === "reload";
  if (cause === "typing") await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MILLISECONDS));
  /** @type {View} */
  let view;
  let paint;
  try {
    view = await viewFor(name, key);
    signal.throwIfAborted();
    paint = await view.load(isStale);
  } catch (error) {
    if (signal.aborted) return;
    if (frame.shown && cause !== "address") return toast(error.message);
    view = {
      element: card(empty("This could not be loaded", `${error.message} `, link(linkTo(name), "Start again"))),
      load: null,
    };
  }
  if (signal.aborted) return;
  const left = shownSpot && saveSpot(shownSpot);
  paint?.();
  if (main.firstChild !== view.element) main.replaceChildren(view.element);
  [frame.shown, shownSpot, isStale, main.inert] = [key, spotName(), !paint, false];
  restoreSpot(shownSpot, left);
  // An entry that Back or Forward comes to has been marked before.
  if (!history.state) view.onShown?.();
  history.replaceState("shown", "");
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const { dataset } = document.documentElement;
  localStorage.theme = dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
}

async function start() {
  const known = await request("GET projects");
  home = known.current;
  projects.append(...known.projects.map(({ id, label, root }) => h("option", { value: id, title: root }, label)));
  addEventListener("hashchange", () => track(draw("address")));
  await draw("address");
}

frame.reload = () => track(draw("reload"));
frame.narrow = (address) => {
  setAddress(address);
  return track(draw("typing"));
};
frame.rename = (address) => {
  setAddress(address);
  shownSpot = spotName();
};
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
document.getElementById("theme").addEventListener("click", switchTheme);
document.querySelector("nav").append(...tabs);
projects.addEventListener("change", () => {
  leave();
  location.hash = linkTo(viewName(), { project: projects.value });
});
addEventListener("pagehide", () => shownSpot && saveSpot(shownSpot));
addEventListener("unhandledrejection", (event) => {
  if (event.reason.name === "AbortError") event.preventDefault();
  else toast(event.reason.message);
});
await track(start());
