// The page's address, and its requests to the server.

export const GLOBAL = "__global__";
export const NOT_ANSWERING = "Somtum is not answering. Run `somtum serve` and open its new address.";
const token = new URLSearchParams(location.search).get("token");

/** Kept by app.js. */
export const frame = {
  project: "",
  /** The project and view on screen; empty while another loads. */
  shown: "",
  /** Aborted whenever a newer drawing begins. */
  signal: new AbortController().signal,
  /** @type {() => Promise<void>} Reads and paints the view again, in the same place. */
  reload: null,
  /** @type {(address: string) => Promise<void>} Follows what is being typed, adding nothing to Back. */
  narrow: null,
  /** @type {(address: string) => void} Gives what is on screen another address, and keeps the place in it. */
  rename: null,
};

/** Where the page is: the view, the project and the view's own parameters, kept in the address. */
export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

const asQuery = (parameters) => new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
export const linkTo = (view, parameters = {}) => `#${asQuery({ project: place().project, view, ...parameters })}`;
export const setAddress = (address) => history.replaceState(history.state, "", address);

/**
 * `id` ends a route that takes one. What is not named here is the query.
 * @template {keyof Replies} Route
 * @param {Route} route
 * @param {{ id?: string, body?: object, signal?: AbortSignal, [name: string]: any }} given
 * @returns {Promise<Replies[Route]>}
 */
export async function request(route, { body, signal, ...query } = {}) {
  let [method, path] = route.split(" ");
  if (path.endsWith("/")) [path, query.id] = [path + encodeURIComponent(query.id), ""];
  const address = `/api/${path}?${asQuery({ project: frame.project, ...query })}`;
  const options = { method, signal, headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
  const response = await fetch(address, options).catch(() => null);
  const content = await response?.text();
  signal?.throwIfAborted();
  if (!response) throw new Error(NOT_ANSWERING);
  if (response.ok) return JSON.parse(content);
  const message = content.startsWith("{") ? JSON.parse(content).error : content;
  throw Object.assign(new Error(message), { status: response.status });
}

/** @type {typeof request} A request for something to show. It is cancelled once the page moves on. */
export const read = (route, given) => request(route, { ...given, signal: frame.signal });

/** @returns {typeof request} Bound to the project on screen now, for an action and its later Undo. */
export function sender() {
  const { project } = frame;
  return (route, given) => request(route, { project, ...given });
}

const pending = new Set();

/** Makes keys wait for `promise`. */
export function track(promise) {
  const ended = promise.catch(() => {}).then(() => pending.delete(ended));
  pending.add(ended);
  return promise.then((value) => value); // A new promise, so that a failure is still reported.
}

export const isSettled = () => pending.size === 0;

export async function settled() {
  while (pending.size) await Promise.all(pending);
}
