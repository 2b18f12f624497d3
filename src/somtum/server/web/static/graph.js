// The graph of files and memories, and the page of one file.
import { frame, GLOBAL, linkTo, place, read } from "./api.js";
import { commitRow, toFile, toJournal } from "./journal_rows.js";
import {
  badge,
  card,
  counted,
  dim,
  empty,
  facts,
  fill,
  h,
  heading,
  KINDS,
  link,
  memoryRow,
  pageTitle,
  rowLink,
  searchBox,
  showValues,
  svg,
} from "./ui.js";

// Two columns, where a cloud of points would tangle on a large store.
const [ROW, LEFT, RIGHT, WIDTH] = [28, 310, 500, 1080];
const [LONGEST_PATH, LONGEST_TITLE] = [34, 78];

const offset = () => Math.max(Number.parseInt(place().offset, 10) || 0, 0);

/** A long path shows its end. Where another path ends the same, it also shows the folder that tells them apart. */
function labelOf(path, paths) {
  if (path.length <= LONGEST_PATH) return path;
  const end = path.slice(1 - LONGEST_PATH);
  const twins = paths
    .filter((other) => other !== path && other.endsWith(end))
    .map((other) => other.split("/").reverse());
  if (!twins.length) return `…${end}`;
  const names = path.split("/").reverse();
  const telling = new Set(twins.map((other) => names.findIndex((name, at) => name !== other[at])));
  const kept = names.map((name, at) => (at === 0 || telling.has(at) ? name : "…"));
  return kept
    .reverse()
    .join("/")
    .replace(/(…\/)+/g, "…/");
}

/** @param {Graph} found */
function legend({ memories }) {
  const kinds = Object.keys(KINDS).filter((kind) => memories.some((memory) => memory.kind === kind));
  return h(
    "div",
    { class: "line legend" },
    facts("A file's dot grows with its memories. A memory's colour is its kind:"),
    kinds.map((kind) => badge(`● ${KINDS[kind]}`, kind)),
  );
}

/** @param {Graph} found */
function drawing(found) {
  const { files, memories } = found;
  const paths = files.map(({ path }) => path);
  const height = Math.max(files.length, memories.length) * ROW;
  const level = (at, items) => ((at + 0.5) * height) / items.length;
  const middle = (LEFT + RIGHT) / 2;
  const edges = memories.flatMap((memory, at) =>
    memory.files.map((path) => {
      const [from, to] = [level(paths.indexOf(path), files), level(at, memories)];
      return {
        ends: [path, memory.id],
        line: svg("path", { d: `M${LEFT} ${from}C${middle} ${from} ${middle} ${to} ${RIGHT} ${to}` }),
      };
    }),
  );
  const light = (end) => () => {
    for (const { ends, line } of edges) line.classList.toggle("lit", ends.includes(end));
  };
  const node = (end, attributes, ...parts) =>
    svg(
      "a",
      { ...attributes, onmouseenter: light(end), onfocus: light(end), onmouseleave: light(), onblur: light() },
      parts,
    );
  const radius = (count) => 4 + 6 * Math.sqrt(count / files[0].count);

  return h(
    "div",
    { class: "graph card padded" },
    legend(found),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${height}` },
      edges.map(({ line }) => line),
      files.map(({ path, count }, at) =>
        node(
          path,
          { class: "file", "data-step": "", "data-key": path, href: toFile(path) },
          svg("title", {}, path),
          svg("circle", { cx: LEFT, cy: level(at, files), r: radius(count) }),
          svg("text", { x: LEFT - 18, y: level(at, files) }, `${labelOf(path, paths)} (${count})`),
        ),
      ),
      memories.map(({ id, kind, title }, at) =>
        node(
          id,
          { class: `kind ${kind}`, "data-key": id, href: linkTo("memories", { id }) },
          svg("title", {}, title),
          svg("circle", { cx: RIGHT, cy: level(at, memories), r: 5 }),
          svg(
            "text",
            { x: RIGHT + 14, y: level(at, memories) },
            title.length > LONGEST_TITLE ? `${title.slice(0, LONGEST_TITLE)}…` : title,
          ),
        ),
      ),
    ),
  );
}

/**
 * What a narrow window shows in place of the drawing.
 * @param {Graph} found
 */
function fileList({ files, memories }) {
  const newest = (path) => memories.find((memory) => memory.files.includes(path))?.title;
  const row = ({ path, count }) =>
    rowLink(path, toFile(path), h("strong", {}, path), dim(counted(count, "memory", "memories"), " · ", newest(path)));
  return h("div", { class: "file-list card" }, files.map(row));
}

/**
 * Says which of `total` are shown, and leads to the pages before and after.
 * @param {Counted} found
 */
function pager({ total, page_size: size }, noun) {
  const to = (label, from) => link(linkTo("graph", { ...place(), offset: from }), label);
  return (
    total > size &&
    h(
      "div",
      { class: "graph-pager line" },
      facts(`${offset() + 1}–${Math.min(offset() + size, total)} of ${total.toLocaleString()} ${noun}`),
      offset() > 0 && to(`Previous ${noun}`, Math.max(offset() - size, 0)),
      offset() + size < total && to(`More ${noun}`, offset() + size),
    )
  );
}

async function filesPage() {
  const { q } = place();
  const found = await read("GET graph", { q, offset: offset() });
  if (found.files.length) return [pager(found, "files"), drawing(found), fileList(found)];
  if (q || offset()) return card(empty("No file matches", link(linkTo("graph"), "Show all files")));
  return card(empty("No memory names a file yet", "They do once the agent has changed or explained some code."));
}

async function filePage() {
  const found = await read("GET file", { path: place().file, offset: offset() });
  const { path, former_paths: former, total, memories } = found;
  // A file outside the project has no history.
  const changes =
    frame.project !== GLOBAL &&
    (await read("GET journal/changes", { file: path }).catch((error) =>
      error.status === 400 ? null : Promise.reject(error),
    ));
  return h(
    "div",
    { class: "file-page column stack" },
    h("a", { class: "dim", href: linkTo("graph") }, "← All files"),
    pageTitle(
      path,
      counted(total, "live memory", "live memories"),
      former.length > 0 && ` · also recorded as ${former.join(", ")}`,
    ),
    changes && link(toJournal({ file: path }), "Conversations about this file"),
    pager(found, "memories"),
    memories.length > 0 && card(memories.map((memory) => memoryRow(memory))),
    changes && changes.commits.length > 0 && card(heading("Its latest commits"), changes.commits.map(commitRow)),
  );
}

/** @returns {View} */
export default function graph() {
  const search = searchBox("Find a file", "Find a file");
  const oninput = () => frame.narrow(linkTo("graph", { q: search.value }));
  const title = pageTitle(
    "Files and memories",
    "The most named files, with the newest memories of each. Choose a file to see all of its memories.",
  );
  const [top, body] = [h("div", { class: "stack", oninput }, title, search), h("div", { class: "stack" })];

  async function load() {
    const parts = await (place().file ? filePage() : filesPage());
    return () => {
      showValues(top, place());
      top.hidden = Boolean(place().file);
      fill(body, parts);
    };
  }

  return { element: h("div", { class: "stack" }, top, body), load };
}
