// A text that the server has read as Markdown.
import { h, stylesheet } from "./ui.js";

await stylesheet("detail.css");

const TAGS = new Set("p br strong code pre a ul ol li h2 h3 h4 h5 h6 table thead tbody tr th td".split(" "));

export function rendered(node) {
  if (typeof node === "string") return node;
  const link = node.href && { href: node.href, title: node.href, rel: "noreferrer", target: "_blank" };
  const attributes = { start: node.start, value: node.value, ...link };
  return h(TAGS.has(node.tag) ? node.tag : "span", attributes, node.children.map(rendered));
}
