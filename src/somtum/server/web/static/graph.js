// The graph of files and memories, and the page of one file.
import { api, counted, empty, h, latest, linkTo, place, row, stylesheet, svg } from "./ui.js";

await stylesheet("figures.css");

// Two columns, where a cloud of points would tangle on a large store.
const [ROW, LEFT, RIGHT, WIDTH] = [28, 310, 500, 1080];
const [LONGEST_PATH, LONGEST_TITLE] = [34, 78];

const fileLink = (path) => linkTo({ view: "graph", file: path });
const offset = () => Math.max(parseInt(place().offset) || 0, 0);

function drawing({ files, memories }) {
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

  return h("div", { class: "graph card padded" }, svg("svg", { viewBox: `0 0 ${WIDTH} ${height}` },
    edges.map(({ line }) => line),
    files.map(({ path, count }, at) => node(path, { class: "file", "data-step": "", href: fileLink(path) },
      svg("title", {}, path),
      svg("circle", { cx: LEFT, cy: level(at, files), r: radius(count) }),
      svg("text", { x: LEFT - 18, y: level(at, files) }, `${path.length > LONGEST_PATH ? `…${path.slice(1 - LONGEST_PATH)}` : path} (${count})`))),
    memories.map(({ id, kind, title }, at) => node(id, { class: `kind ${kind}`, href: linkTo({ id }) },
      svg("title", {}, title),
      svg("circle", { cx: RIGHT, cy: level(at, memories), r: 5 }),
      svg("text", { x: RIGHT + 14, y: level(at, memories) }, title.length > LONGEST_TITLE ? `${title.slice(0, LONGEST_TITLE)}…` : title)))));
}

/** What a narrow window shows in place of the drawing. */
const fileList = ({ files, memories }) =>
  h("div", { class: "file-list card" }, files.map(({ path, count }) =>
    h("a", { class: "row", href: fileLink(path) },
      h("strong", {}, path),
      h("p", { class: "dim" }, counted(count, "memory", "memories"), " · ", memories.find((memory) => memory.files.includes(path))?.title))));

/** Says which of `total` are shown, and leads to the pages before and after. */
function pager({ total, page_size: size }, noun) {
  const link = (label, to, rel) => h("a", { href: linkTo({ ...place(), offset: to }), rel }, label);
  return total > size && h("div", { class: "graph-pager line" },
    h("span", { class: "dim" }, `${offset() + 1}–${Math.min(offset() + size, total)} of ${total.toLocaleString()} ${noun}`),
    offset() > 0 && link(`Previous ${noun}`, Math.max(offset() - size, 0), "prev"),
    offset() + size < total && link(`More ${noun}`, offset() + size, "next"));
}

async function filesPage() {
  const { q } = place();
  const found = await api("graph", { q, offset: offset() });
  if (found.files.length) return [pager(found, "files"), drawing(found), fileList(found)];
  return [h("div", { class: "card" }, q || offset()
    ? empty("No file matches", h("a", { href: linkTo({ view: "graph" }) }, "Show all files"))
    : empty("No memory names a file yet", "They do once the agent has changed or explained some code."))];
}

async function filePage() {
  const found = await api("file", { path: place().file, offset: offset() });
  const { path, former_paths: former, total, memories } = found;
  return [h("div", { class: "file-page column stack" },
    h("a", { class: "dim", href: linkTo({ view: "graph" }) }, "← All files"),
    h("h1", {}, path),
    h("p", { class: "dim" }, counted(total, "live memory", "live memories"), former.length > 0 && ` · also recorded as ${former.join(", ")}`),
    place().project !== "__global__" && h("a", { href: linkTo({ view: "timeline", file: path }) }, "Conversations about this file"),
    pager(found, "memories"),
    memories.length > 0 && h("div", { class: "card" }, memories.map((memory) => row(memory))))];
}

export async function graph() {
  const search = h("input", { type: "search", placeholder: "Find a file  ( / )", "aria-label": "Find a file", "aria-keyshortcuts": "/", oninput });
  const heading = h("div", { class: "stack" },
    h("div", {}, h("h1", {}, "Files and memories"),
      h("p", { class: "dim" }, "The most named files, with the newest memories of each. Choose a file to see all of its memories.")),
    search);
  const body = h("div", { class: "stack" });
  const view = h("div", { class: "stack" }, heading, body);
  const begin = latest();
  let timer;

  function oninput() {
    history.replaceState(null, "", linkTo({ view: "graph", q: search.value }));
    clearTimeout(timer);
    timer = setTimeout(() => view.isConnected && view.follow(), 120);
  }

  view.follow = async () => {
    const isLatest = begin();
    const { file, q = "" } = place();
    if (search.value !== q) search.value = q;
    const parts = await (file ? filePage() : filesPage());
    if (!isLatest()) return;
    // The link that was followed is about to go, so the focus moves to its successor.
    const followed = body.contains(document.activeElement) && document.activeElement;
    heading.hidden = Boolean(file);
    body.replaceChildren(...parts.filter(Boolean));
    if (!followed) return;
    const successor = followed.rel && (body.querySelector(`[rel=${followed.rel}]`) ?? body.querySelector("[rel]"));
    (successor || (file ? body.querySelector("a") : search)).focus();
  };
  await view.follow();
  return view;
}
