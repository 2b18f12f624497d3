// The graph of files and memories.
import { api, empty, h, linkTo, svg } from "./ui.js";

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
