// The views that are drawings: charts over time, and the graph of files and memories.
import { api, day, empty, h, linkTo, place, select, svg } from "./ui.js";

const DAY = 86_400_000;
const SERIES = {
  memories: "New memories",
  injections: "Injections",
  cache_hits: "Cache hits",
  tokens_injected: "Tokens injected (estimate)",
  tokens_spent: "Tokens spent on distillation",
  tokens_avoided: "Tokens avoided by cached answers",
};

function chart(title, values, start) {
  const most = Math.max(...values, 1);
  const bars = values.map((value, at) => {
    const height = Math.max((value / most) * 100, 2);
    return svg("rect", { x: at + 0.12, width: 0.76, y: 100 - height, height, class: !value && "none" },
      svg("title", {}, `${day(start + at * DAY)}: ${value.toLocaleString()}`));
  });
  const total = values.reduce((sum, value) => sum + value).toLocaleString();
  return h("section", { class: "card padded" },
    h("h2", { class: "dim" }, title),
    h("div", { class: "total" }, total),
    svg("svg", { class: "bars", viewBox: `0 0 ${values.length} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `${title} by day` }, bars),
    h("div", { class: "ends dim" }, h("span", {}, day(start)),
      h("span", {}, total === "0" ? "" : `at most ${most.toLocaleString()} a day`), h("span", {}, "today")));
}

export async function charts() {
  const { days = "30" } = place();
  const { start, series } = await api("charts", { days, minutes_east: -new Date().getTimezoneOffset() });
  const onchange = ({ target }) => (location.hash = linkTo({ view: "charts", days: target.value }));
  return h("div", { class: "stack" },
    h("div", { class: "line" }, h("h1", {}, "Over the last"),
      select({ "aria-label": "Period", onchange }, { 7: "week", 30: "30 days", 90: "90 days", 365: "year" }, days)),
    h("div", { class: "charts" }, Object.entries(SERIES).map(([name, title]) => chart(title, series[name], start))));
}

// Two columns, where a cloud of points would tangle on a large store.
const [ROW, LEFT, RIGHT, WIDTH] = [28, 310, 500, 1080];

export async function graph() {
  const { files, memories } = await api("graph");
  if (!files.length) {
    return h("div", { class: "card" }, empty("No memory names a file yet", "They do once the agent has changed or explained some code."));
  }
  const height = Math.max(files.length, memories.length) * ROW;
  const level = (at, items) => ((at + 0.5) * height) / items.length;
  const middle = (LEFT + RIGHT) / 2;
  const edges = memories.flatMap((memory, at) => memory.files.map((path) => {
    const [from, to] = [level(files.findIndex((file) => file.path === path), files), level(at, memories)];
    return { ends: [path, memory.id], line: svg("path", { d: `M${LEFT} ${from}C${middle} ${from} ${middle} ${to} ${RIGHT} ${to}` }) };
  }));
  const light = (end) => () => edges.forEach(({ ends, line }) => line.classList.toggle("lit", ends.includes(end)));
  const node = (end, attributes, ...parts) =>
    svg("a", { ...attributes, onmouseenter: light(end), onfocus: light(end), onmouseleave: light(), onblur: light() }, parts);
  const radius = (count) => 4 + 6 * Math.sqrt(count / files[0].count);

  return h("div", { class: "stack" },
    h("div", {}, h("h1", {}, "Files and memories"), h("p", { class: "dim" }, "The most named files, with the newest memories of each. Choose a file to see all of its memories.")),
    h("div", { class: "graph card padded" }, svg("svg", { viewBox: `0 0 ${WIDTH} ${height}` },
      edges.map(({ line }) => line),
      files.map(({ path, count }, at) => node(path, { class: "file", href: linkTo({ file: path }) },
        svg("title", {}, path),
        svg("circle", { cx: LEFT, cy: level(at, files), r: radius(count) }),
        svg("text", { x: LEFT - 18, y: level(at, files) }, `${path.length > 34 ? `…${path.slice(-33)}` : path} (${count})`))),
      memories.map(({ id, kind, title }, at) => node(id, { class: `kind ${kind}`, href: linkTo({ id }) },
        svg("circle", { cx: RIGHT, cy: level(at, memories), r: 5 }),
        svg("text", { x: RIGHT + 14, y: level(at, memories) }, title))))));
}
