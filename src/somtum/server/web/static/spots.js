// The user's place at each address: the rows on screen, the focus, and how many pages were shown.
// A row has `data-key`, and is found by that after the view is painted again.
import { place } from "./api.js";

const SPOTS_KEPT = 30;
const ROWS_KEPT = 500;
const CONTROLS = "a[href], button, input, select, textarea, summary";
const main = document.querySelector("main");
/** @type {Map<string, { pages?: number, y?: number, rows?: [string, number][], focus?: ReturnType<focusNow> }>} */
const spots = new Map(JSON.parse(sessionStorage.spots ?? "[]"));
/** @type {Element} It outlasts the blur that comes with leaving a view. */
let lastUsed;

export const isWide = () => matchMedia("(width > 56rem)").matches;

/** In a wide window, the list of memories stays beside whichever is chosen. */
export function spotName() {
  const { id, add, edit, ...list } = place();
  return JSON.stringify(Object.entries({ view: "memories", ...(isWide() ? list : place()) }).sort());
}

export const pagesShown = () => spots.get(spotName())?.pages ?? 1;
export const noteAnotherPage = () => spots.set(spotName(), { ...spots.get(spotName()), pages: pagesShown() + 1 });

const keyOf = (row) => row.getAttribute("data-key");
const rowsShown = () => [...main.querySelectorAll("[data-key]")].filter((row) => row.checkVisibility());
const scrollerOf = (row) => (isWide() && row?.closest(".list")) || document.documentElement;
const signature = (control) => `${control.tagName} ${control.name || control.ariaLabel || control.textContent}`;

/** The focused control, its row, and the rows that would take that row's place. */
function focusNow() {
  if (!main.contains(lastUsed)) return null;
  const row = lastUsed.closest("[data-key]");
  const peers = row ? [...row.parentElement.children].filter(keyOf) : [];
  const at = peers.indexOf(row);
  const keys = [...peers.slice(at, at + ROWS_KEPT), ...peers.slice(0, at).reverse().slice(0, ROWS_KEPT)].map(keyOf);
  return { keys, control: signature(lastUsed) };
}

/** Call it just before the view changes. */
export function saveSpot(name) {
  const shown = rowsShown();
  const scroller = scrollerOf(shown[0]);
  const edge = Math.max(scroller.getBoundingClientRect().top, 0);
  const fromEdge = scroller.scrollTop ? shown.filter((row) => row.getBoundingClientRect().bottom > edge) : [];
  /** @type {[string, number][]} */
  const rows = fromEdge.slice(0, ROWS_KEPT).map((row) => [keyOf(row), row.getBoundingClientRect().top]);
  const spot = { ...spots.get(name), y: scrollY, rows, focus: focusNow() };
  spots.delete(name);
  spots.set(name, spot);
  // The focus is known by its words, which a purge could not reach in the browser's storage.
  sessionStorage.spots = JSON.stringify([...spots].slice(-SPOTS_KEPT), (key, value) =>
    key === "focus" ? null : value,
  );
  return spot;
}

function refocus({ keys, control }, shown) {
  const key = keys.find((each) => shown.has(each));
  if (keys.length && !key) return;
  const row = shown.get(key);
  const controls = [...(row ?? main).querySelectorAll(CONTROLS)].filter((each) => each.checkVisibility());
  // Never the same button of another row, which a second Enter would press.
  const same = key === keys[0] ? controls.filter((each) => signature(each) === control) : [];
  ((same.length === 1 && same[0]) || (row?.matches("a, [tabindex]") ? row : row?.querySelector("a")))?.focus({
    preventScroll: true,
  });
}

/** At an address that is new, only the focus is carried over from `left`, and only outside of rows. */
export function restoreSpot(name, left) {
  const { y = 0, rows = [], focus = left?.focus?.keys.length ? null : left?.focus } = spots.get(name) ?? {};
  const shown = new Map(rowsShown().map((row) => [keyOf(row), row]));
  const [key, top] = rows.find(([each]) => shown.has(each)) ?? [];
  const scroller = scrollerOf(shown.get(key) ?? shown.values().next().value);
  scrollTo(0, y);
  // A row from below the window takes the place of those that are gone.
  const wanted = top > innerHeight ? innerHeight / 2 : top;
  if (key) scroller.scrollTop += shown.get(key).getBoundingClientRect().top - wanted;
  else if (scroller !== document.documentElement) scroller.scrollTop = 0;
  const isTyping = main.contains(document.activeElement) && document.activeElement.matches("input, select, textarea");
  if (focus && !isTyping) refocus(focus, shown);
}

history.scrollRestoration = "manual";
for (const name of ["focusin", "pointerdown"]) {
  main.addEventListener(name, ({ target }) => {
    lastUsed = /** @type {Element} */ (target).closest(`${CONTROLS}, [data-key]`);
  });
}
