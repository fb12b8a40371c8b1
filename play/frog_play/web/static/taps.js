// The one guard against double taps. Any tap may change what lies under the finger, so a second one that comes
// soon and close by reaches a control only if that control was already there. Keys are held to the same rule.

const QUIET_MS = 600;
const REACH = 40; // pixels
const CONTROLS = 'a, button, input, label, select, summary, [role="button"]';

let first = null; // the last tap or key press that was let through
let before = new Map(); // each control's box and words, as that press found them
let altered = null; // which controls last changed their meaning unasked, and when

/** Call this when the page itself changes what these controls would do: a tap that is on its way was not meant. */
export function alter(selector) {
  altered = { selector, at: performance.now() };
}

const wordsOf = (control) => control.ariaLabel ?? control.textContent;

function controlsNow() {
  const controls = (document.querySelector("dialog[open]") ?? document).querySelectorAll(CONTROLS);
  const found = [...controls].map((each) => [each, { box: each.getBoundingClientRect(), words: wordsOf(each) }]);
  return new Map(found.filter(([, { box }]) => box.width));
}

const wasThere = (control) => before.has(control) && before.get(control).words === wordsOf(control);
const isSoon = (event) => event.timeStamp - first.timeStamp < QUIET_MS;

function isStrayTap(event) {
  const { clientX: x, clientY: y, target } = event;
  if (altered && Math.abs(event.timeStamp - altered.at) < QUIET_MS && target.closest(altered.selector)) return true;
  if (first?.type !== "click" || !isSoon(event) || Math.hypot(x - first.clientX, y - first.clientY) >= REACH) return false;
  const control = target.closest("label") ?? target.closest(CONTROLS);
  if (!control) return first.target.closest(CONTROLS) !== null; // a line of the log, say, where a button was
  if (!wasThere(control)) return true;
  const { left, right, top, bottom } = before.get(control).box;
  return x < left - 1 || x > right + 1 || y < top - 1 || y > bottom + 1;
}

function isStrayKey(event) {
  if (first?.type !== "keydown" || event.key !== first.key || !(isSoon(event) || event.repeat)) return false;
  if (event.key === " " && first.target === document.body && event.target === document.body) return false; // it only scrolls
  if (event.key === "Enter" || event.key === " ") return event.target !== first.target || !wasThere(event.target);
  return /^\d$/.test(event.key) && ![...controlsNow().keys()].every(wasThere); // a digit may press any of them
}

function guard(event) {
  if (event.type === "click" && !event.detail) {
    // Made by a key, which has been screened already, or by a screen reader: no earlier tap is its first half.
    if (first?.type === "click") first = null;
  } else if (event.type === "keydown" ? isStrayKey(event) : isStrayTap(event)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type !== "mousedown") [first, before] = [event, controlsNow()];
}

// A list of options opens, and the focus moves, as early as mousedown.
for (const type of ["mousedown", "click", "keydown"]) addEventListener(type, guard, true);
