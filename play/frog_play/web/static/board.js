// Shows the server's drawing, and turns clicks and keys on it into moves. It knows no game's rules.

import { byId, make } from "./dom.js";
import { animate } from "./motion.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  #onMove;
  #choices = [];
  #picked = null; // an element of the drawing
  #turns = 0;
  #pointed = null; // the name of the target under the pointer or the keyboard's focus
  #lastFocus = null; // the name of the target that the keyboard last played on

  constructor(onMove) {
    this.#onMove = onMove;
    const board = byId("board");
    board.onclick = ({ target }) => this.#press(target.closest('[role="button"]'));
    const point = ({ target }) => this.#point(target.closest("[data-target]")?.dataset.target);
    board.addEventListener("pointerover", point);
    board.addEventListener("focusin", point);
    board.onpointerleave = () => this.#point(null);
    byId("rotate").onclick = () => this.#rotate();
  }

  /** Replace the drawing. `motion` is "none", "hurried" or "full". Resolves when it is at rest. */
  async show(svg, motion) {
    const before = byId("board").firstElementChild;
    const after = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    after.setAttribute("role", "group");
    byId("board").replaceChildren(after);
    if (before && motion !== "none") await animate(before, after, motion === "hurried");
  }

  /** Let the person make one of these moves. */
  offer(choices) {
    [this.#choices, this.#pointed] = [choices, null];
    const buttons = choices.filter((choice) => choice.pick === null);
    byId("choices").replaceChildren(
      ...buttons.map(({ label, move }) => make("button", { className: "primary", value: move, onclick: () => this.#onMove(move) }, label)),
    );
    const picks = this.#all("[data-pick]").filter((pick) => choices.some((choice) => choice.pick === pick.dataset.pick));
    for (const element of this.#all("[data-pick]")) setButton(element, picks.includes(element));
    this.#pick(picks[0] ?? null);
    if (choices.length && this.#lastFocus) this.#target(this.#lastFocus)?.focus({ preventScroll: true });
  }

  /** Pick up and mark what a move needs, without playing it. */
  suggest(move) {
    const choice = this.#choices.find((each) => each.move === move);
    if (!choice) return;
    this.#pick(this.#all("[data-pick]").find((pick) => pick.dataset.pick === choice.pick) ?? null, choice.turns);
    this.#target(choice.target)?.classList.add("hinted");
    this.#point(choice.target);
  }

  /** Whether the key meant something here. */
  key({ key, target }) {
    if (!this.#choices.length) return false;
    if (/^[1-9]$/.test(key)) {
      const picks = this.#all("[data-pick]");
      if (this.#picked) this.#press(picks[key - 1]);
      else byId("choices").children[key - 1]?.click();
    } else if (key.toLowerCase() === "r") this.#rotate();
    else if (key in ARROWS && target.id !== "log") this.#moveFocus(target.closest("[data-target]"), ...ARROWS[key]);
    else if ((key === "Enter" || key === " ") && target.closest("#board")) this.#press(target, true);
    else return false;
    return true;
  }

  #all = (selector) => [...byId("board").querySelectorAll(selector)];
  #target = (name) => this.#all("[data-target]").find((target) => target.dataset.target === name);

  /** The one move that a click on a target would make now, if there is just one. */
  #choiceAt(name) {
    const pick = this.#picked?.dataset.pick ?? null;
    const found = this.#choices.filter((each) => each.target === name && each.pick === pick && each.turns === this.#turns);
    return found.length === 1 ? found[0] : null;
  }

  get #rotations() {
    const choices = this.#choices.filter((choice) => choice.pick === this.#picked?.dataset.pick);
    return Math.max(0, ...choices.map((choice) => choice.turns)) + 1;
  }

  #press(element, byKey = false) {
    if (element?.getAttribute("role") !== "button") return;
    if (element === this.#picked) return this.#rotate();
    if (element.dataset.pick) return this.#pick(element);
    const choice = this.#choiceAt(element.dataset.target);
    this.#lastFocus = byKey ? element.dataset.target : null;
    if (choice) this.#onMove(choice.move);
  }

  #rotate() {
    this.#pick(this.#picked, (this.#turns + 1) % this.#rotations);
  }

  #pick(element, turns = 0) {
    [this.#picked, this.#turns] = [element, turns];
    for (const pick of this.#all("[data-pick]")) {
      pick.classList.toggle("picked", pick === element);
      pick.setAttribute("aria-pressed", pick === element);
      pick.querySelector("[data-turns]")?.style.setProperty("transform", `rotate(${pick === element ? 90 * turns : 0}deg)`);
    }
    for (const target of this.#all("[data-target]")) {
      const legal = this.#choiceAt(target.dataset.target) !== null;
      // While something is in hand the keys can reach every cell, so that they move in straight lines.
      setButton(target, legal || element !== null, legal);
      target.classList.toggle("legal", legal);
      target.classList.remove("hinted");
    }
    byId("rotate").hidden = this.#rotations === 1;
    this.#point(this.#pointed);
  }

  /** Show the picked thing on a target, and mark what it would change. */
  #point(name) {
    this.#pointed = name;
    const choice = name ? this.#choiceAt(name) : null;
    for (const ghost of this.#all(".ghost")) ghost.remove();
    for (const target of this.#all("[data-target]")) {
      target.classList.toggle("touched", choice?.touches.includes(target.dataset.target) ?? false);
    }
    if (choice && this.#picked) {
      const ghost = this.#picked.firstElementChild.cloneNode(true);
      ghost.classList.add("ghost");
      this.#target(name).append(ghost);
    }
  }

  #moveFocus(from, dx, dy) {
    const targets = this.#all('[data-target][role="button"]');
    if (!from) return targets.find((target) => target.classList.contains("legal"))?.focus();
    const origin = centreOf(from);
    const cost = (target) => {
      const [x, y] = centreOf(target).map((value, axis) => value - origin[axis]);
      const [along, across] = [x * dx + y * dy, Math.abs(x * dy + y * dx)];
      return along > across + 1 ? along + 2 * across : Infinity;
    };
    targets.filter((target) => cost(target) < Infinity).sort((a, b) => cost(a) - cost(b))[0]?.focus();
  }
}

function centreOf(element) {
  const { e, f } = element.getCTM();
  return [e, f];
}

function setButton(element, isButton, enabled = isButton) {
  element.setAttribute("role", isButton ? "button" : "img");
  element.setAttribute("aria-disabled", !enabled);
  if (isButton) element.setAttribute("tabindex", enabled ? 0 : -1);
  else element.removeAttribute("tabindex");
  if (isButton && !element.querySelector(".mark")) {
    const { x, y, width, height } = element.firstElementChild.getBBox();
    const mark = document.createElementNS(element.namespaceURI, "rect");
    const box = { class: "mark", x, y, width, height, rx: width / 6 };
    for (const [name, value] of Object.entries(box)) mark.setAttribute(name, value);
    element.append(mark);
  }
}
