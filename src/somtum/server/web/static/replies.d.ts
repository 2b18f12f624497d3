// The shape of a view, and of what the server answers. Only `tsc` reads this.

/** Each view's module exports a function that makes one. The frame keeps it for as long as the page. */
interface View {
  element: HTMLElement;
  /** Reads what the address asks for, and gives the function that paints it. A stale one is never called. */
  load(isReload: boolean): Promise<() => void>;
  /** After the user has come to a new address, and not by Back. */
  onShown?(): void;
}

type Tree = string | { tag: string; children: Tree[]; href?: string; start?: number; value?: number };
type Page<Item> = { items: Item[]; more: boolean };
type Item = { type: "memory" | "passage" | "thread" | "conversation" | "cache"; id: string; title: string };
type InProject = { project: string; project_name: string };

type Wording = { title: string; body: string; kind: string; files: string[]; tags: string[] };
type Draft = { typed: Wording; base: Wording | null };
type Version = Wording & { number: number; replaced_at: number; rival: boolean; changes: string[] };
type ChangedFiles = { changed_files: Record<string, string> };

interface MemoryRow {
  id: string;
  kind: string;
  title: string;
  created_at: number;
  pinned: boolean;
  scope: string;
  gist?: string;
  label: string;
  characters?: number;
  is_dead_end?: boolean;
}

interface Memory extends MemoryRow, Wording, ChangedFiles {
  project_id: string;
  source: string | null;
  author: string | null;
  git_branch: string | null;
  deleted_at: number | null;
  superseded_by: string | null;
  last_confirmed_at: number | null;
  conversation: string | null;
  files_now: string[];
  corrects: string[];
  is_checked: boolean;
  is_title_derived: boolean;
  rendered: Tree[];
  history: Version[];
  draft: Draft | null;
}

interface BriefLine {
  id: string;
  text: string;
  pinned: boolean;
  edited: boolean;
  redundant: boolean;
  is_cut: boolean;
  sources: { id: string; conversation: string; date: string; text: string }[];
}

interface Work {
  id: string;
  item: string;
  state: "open" | "done" | "dismissed";
  agent: string;
  kind: string;
  text: string;
  conversation: string;
  branch: string | null;
  created_at: number;
}

interface Conclusion {
  id: string;
  conversation: string;
  created_at: number;
  branch: string | null;
  subject: string;
  label: string;
  summary: string;
  said: { speaker: string; agent: string; rendered: Tree[] }[];
  corrections: MemoryRow[];
  files: string[];
}

interface Entry {
  date: string;
  conversation: string;
  agent: string;
  author: string;
  title: string;
  branch: string | null;
  files: string[];
  ending: string;
  outcome: string;
  topics: string[];
  turns: number;
  created_at: number;
  first_passage?: string | null;
  correction?: MemoryRow | null;
}

type Commit = {
  hash: string;
  author: string;
  created_at: number;
  subject: string;
  reason: string;
  conversation?: string;
};
type Placed = { id: string; conversation: string; created_at: number; branch: string | null; label: string };
type Change = Placed & { file: string; asked: string; why: string };
type Hit = Placed & InProject & { speaker: string; agent: string; commit?: string; rendered: Tree[] };

interface Passage {
  id: string;
  kind: string;
  speaker: string;
  step: number;
  title: string;
  label: string;
  rendered: Tree[];
  correction: (MemoryRow & { rendered: Tree[] }) | null;
  is_replaced: boolean;
}

interface Turn {
  id: string;
  created_at: number;
  ending: string;
  files: string[];
  began_earlier: boolean;
  goes_on: boolean;
  thread: string;
  conclusion: Conclusion | null;
  passages: Passage[];
  memories: MemoryRow[];
}

interface Conversation {
  id: string;
  title: string;
  forgotten_at: number | null;
  summary: Entry | null;
  resume: string;
  page: number;
  pages: number;
  target: string | null;
  threads: Record<string, string>;
  turns: Turn[];
  memory_count: number;
  memories_without_turns: MemoryRow[];
}

interface Source extends Item {
  state: "live" | "edited" | "superseded" | "forgotten" | "gone";
  conversation: string;
  global?: boolean;
  confidence?: number;
  matched?: string[];
  cosine?: number | null;
  reason?: string;
}

interface Sent {
  id: string;
  at: number;
  kind: string;
  agent: string;
  session_id: string;
  subject: string;
  text: string;
  tokens: number;
  reason: string;
  prompt: { id: string; text: string } | null;
  is_in_journal: boolean;
  sources: Source[];
  held_back: Source[];
}

type Figure = { name: string; title: string; explanation: string };
type Counted = { total: number; page_size: number };
type Graph = Counted & { files: { path: string; count: number }[]; memories: (MemoryRow & { files: string[] })[] };
type LogLine = {
  at: number | null;
  project_id: string;
  project: string;
  source: string;
  level: string;
  message: string;
};
type Suggestion = MemoryRow & ChangedFiles & { suggestion: "forget" | "pin"; reason: string };

/** By route. One that ends in "/" takes an id. */
interface Replies {
  "GET projects": { current: string; projects: { id: string; label: string; root: string | null }[] };
  "GET brief": {
    lines: BriefLine[];
    more_pinned: number;
    updated_at: number | null;
    added: string[];
    removed: string[];
  };
  "PATCH brief/": { note: string };
  "DELETE brief/update": object;
  "GET work": Page<Work>;
  "PATCH work/": object;
  "GET memories": { total: number; match: string; memories: MemoryRow[]; related: { id: string; title: string }[] };
  "POST memories": Memory & { note: string };
  "GET memories/": Memory;
  "PUT memories/": Memory & { note: string };
  "PATCH memories/": Memory;
  "GET draft": Draft | null;
  "PUT draft": object;
  "DELETE draft": object;
  "POST tidy": { changed: number; undo: string; also: string[] };
  "DELETE tidy/": { changed: number };
  "GET forgotten": Page<Item & { at: number; conversation: string }>;
  "GET purge": string[];
  "PATCH items": { also: string[]; cautions: string[] };
  "GET journal/days": Page<Entry> & { commits: Record<string, { total: number; newest: Commit[] }> };
  "GET journal/commits": Page<Commit>;
  "GET journal/threads": Conclusion[];
  "GET journal/branches": Page<{ name: string; turns: number; last_at: number }>;
  "GET journal/digest": { title: string; text: string; rendered: Tree[] };
  "GET journal/changes": Page<Change> & { file: string; message: string; commits: Commit[] };
  "GET journal/search": Page<Hit> & {
    total: number;
    has_weaker: boolean;
    memories: (MemoryRow & InProject)[];
    files: string[];
  };
  "GET conversations/": Conversation;
  "POST corrections": { id: string; note: string };
  "DELETE corrections/": object;
  "GET review": Suggestion[];
  "GET review/folder": { problem: string };
  "GET sent": {
    cards: Sent[];
    total: number;
    next: string | null;
    agents: string[];
    silences: [string, number][];
    is_off: boolean;
  };
  "POST sent/trial": { now: Sent; with_model: Sent | null };
  "GET charts": { start: number; series: Record<string, number[]>; figures: Figure[] };
  "GET graph": Graph;
  "GET file": Counted & { path: string; former_paths: string[]; memories: MemoryRow[] };
  "GET log/entries": LogLine[];
}
