// Building the trees of elements that the server makes of Markdown and of marked text.
import { h } from "./ui.js";

const TAGS = new Set(
  "p br em strong s mark code pre a ul ol li blockquote hr h1 h2 h3 h4 h5 h6 table thead tbody tr th td".split(" "));

export const AGENTS = {
  "claude-code": "Claude Code",
  codex: "Codex",
  copilot: "Copilot CLI",
  gemini: "Gemini CLI",
  opencode: "OpenCode",
  cursor: "Cursor",
};

export function rendered(node) {
  if (typeof node === "string") return node;
  const link = node.href && { href: node.href, title: node.href, rel: "noreferrer", target: "_blank" };
  const attributes = { ...link, start: node.start, value: node.value };
  return h(TAGS.has(node.tag) ? node.tag : "span", attributes, node.children.map(rendered));
}
