// The keyboard, and the rule that a double click or a repeated key acts once.
import { frame, isSettled, settled, track } from "./api.js";
import { isWide } from "./spots.js";

const REPEAT_MILLISECONDS = 350;
const TYPED_IN = "input:not([type=checkbox]), textarea, select";

/** The key as on a Latin layout. Where the layout has other letters, such as Thai, its position counts. */
function latin({ key, code, shiftKey }) {
  if (/^[ -~]+$/.test(key)) return key;
  const letter = code.match(/^Key(.)$/)?.[1];
  if (letter) return shiftKey ? letter : letter.toLowerCase();
  return code === "Slash" ? "/" : key;
}

/** @type {(selector: string) => (HTMLAnchorElement & HTMLInputElement)[]} */
const visible = (selector) =>
  Array.prototype.filter.call(document.querySelectorAll(selector), (each) => each.checkVisibility());

function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function step(by) {
  const rows = visible("main :is(a.row[href], [data-step])");
  const focused = document.activeElement;
  const own =
    focused.closest(".entry, .item")?.querySelector(".row, [data-step]") ?? focused.closest("a.row, [data-step]");
  const from = rows.find((row) => row === own) ?? rows.find((row) => row.ariaCurrent && isOnScreen(row));
  // From nowhere, it starts at what the user sees.
  const next =
    from && !focused.matches("[type=search]") ? rows[rows.indexOf(from) + by] : (rows.find(isOnScreen) ?? rows[0]);
  next?.focus();
  if (!next?.closest(".list") || !isWide() || next.hash === location.hash) return;
  // The browser reports the new address later, perhaps after the next key.
  track(
    new Promise((resolve) => {
      addEventListener("hashchange", resolve, { once: true });
      setTimeout(resolve, 1000);
    }),
  );
  next.click();
}

function press(key) {
  const control = visible(`[aria-keyshortcuts="${CSS.escape(key)}"]`).find((each) => !each.closest("[inert]"));
  if (control?.matches(TYPED_IN)) control.select();
  // What is out of sight is first brought into it, and is ticked or forgotten only by a second press.
  else if (control && "fx".includes(key) && !isOnScreen(control)) control.scrollIntoView({ block: "center" });
  else control?.click();
  return Boolean(control);
}

let lastKey = {};
function isRepeated(key, { repeat, timeStamp }) {
  const before = lastKey;
  lastKey = { key, timeStamp };
  return repeat || (key === before.key && timeStamp - before.timeStamp < REPEAT_MILLISECONDS);
}

// Keys wait in order for the page, so that "j" and then "f" forgets the row that "j" went to.
const waiting = [];
async function whenSettled(action) {
  if (waiting.push({ action, view: frame.shown }) > 1) return;
  while (waiting.length) {
    await settled();
    if (waiting[0].view === frame.shown) waiting[0].action();
    waiting.shift();
  }
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { target } = event;
  const key = latin(event);
  const repeated = isRepeated(key, event);
  if (target.matches(TYPED_IN)) {
    if (key === "Escape") target.blur();
    if (key !== "ArrowDown" || !target.matches("[type=search]")) return;
  }
  if (key === "Enter" || key === " ") {
    if (repeated && target.matches("button")) event.preventDefault();
    return;
  }
  const arrows = target.matches("a.row, [type=search]") && { ArrowDown: 1, ArrowUp: -1 };
  const move = { j: 1, k: -1, ...arrows }[key];
  if (!move && (key.length > 1 || repeated)) return;
  // Moving from a row need not wait for that row's memory to load.
  const mayMove = move && !waiting.length && target.matches("a.row");
  if (mayMove) step(move);
  else if (waiting.length || !isSettled()) whenSettled(() => (move ? step(move) : press(key)));
  else if (move) step(move);
  else if (!press(key)) return;
  event.preventDefault();
}

// The second click of a double click may land on whatever has taken the button's place.
let beganOnButton = false;
function onClick(event) {
  lastKey = event.detail ? {} : lastKey;
  if (event.detail === 1) beganOnButton = Boolean(event.target.closest("main button, #toast button"));
  if (event.detail > 1 && (beganOnButton || event.target.closest("main button"))) {
    event.preventDefault();
    event.stopPropagation();
  }
}

addEventListener("keydown", onKey);
addEventListener("click", onClick, { capture: true });
