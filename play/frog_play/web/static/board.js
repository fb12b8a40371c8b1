// Shows the server's drawing, and turns clicks and keys on it into moves. It knows no game's rules.

import { byId, draw, make, parseDrawing } from "./dom.js";
import { animate } from "./motion.js";
import { alter } from "./taps.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  #onMove;
  #choices = [];
  #hinted = null; // the choice that a hint suggests
  #picked = null; // an element of the drawing
  #pickedByHand = false; // only then does another click rotate it
  #turns = 0;
  #own = null; // goes back to what the person chose by hand in this turn
  #pointed = null; // the name of the target that is previewed, and that Enter plays on
  #lastFocus = null; // the name of the target that the keyboard last played on

  constructor(onMove) {
    this.#onMove = onMove;
    const board = byId("board");
    board.onclick = ({ target }) => this.#press(target.closest('[role="button"]'));
    const point = ({ target }) => {
      const name = targetOf(target) ?? targetOf(document.activeElement);
      if (name !== this.#pointed) this.#point(name);
    };
    for (const type of ["pointermove", "pointerleave", "focusin"]) board.addEventListener(type, point);
    byId("rotate").onclick = () => this.#rotate();
  }

  clear() {
    byId("board").replaceChildren();
    this.#lastFocus = null;
    this.offer([]);
  }

  /** Replace the drawing. `motion` is "none", "hurried" or "full". Resolves when it is at rest. */
  async show(svg, motion) {
    const before = byId("board").firstElementChild;
    const after = parseDrawing(svg);
    after.setAttribute("role", "group");
    byId("board").replaceChildren(after);
    if (before && motion !== "none") await animate(before, after, motion === "hurried");
  }

  /** Let the person make one of these moves. */
  offer(choices) {
    [this.#choices, this.#pointed, this.#hinted, this.#own] = [choices, null, null, null];
    this.#showButtons();
    const picks = this.#all("[data-pick]").filter((pick) => choices.some((choice) => choice.pick === pick.dataset.pick));
    for (const element of this.#all("[data-pick]")) setButton(element, picks.includes(element));
    this.#pick(picks[0] ?? null);
    if (choices.length && this.#lastFocus) this.#target(this.#lastFocus)?.focus({ preventScroll: true });
  }

  /** Mark a hint's move. With `mayPick` it is also made ready, unless the person has chosen something by hand. */
  advise(move, mayPick) {
    if (mayPick && !this.#own) {
      const [picked, turns] = [this.#picked, this.#turns];
      this.suggest(move, true);
      if (picked !== this.#picked || turns !== this.#turns) alter("[data-target]");
      return;
    }
    this.#hinted = this.#choices.find((each) => each.move === move);
    this.#own?.();
    this.#showMarks();
  }

  /** Pick up and mark what a move needs, without playing it. With `focus`, Enter plays it. */
  suggest(move, focus = false) {
    const choice = this.#choices.find((each) => each.move === move);
    if (!choice) return;
    this.#hinted = choice;
    this.#showButtons();
    this.#pick(this.#piece(choice.pick) ?? null, choice.turns);
    if (focus) (byId("choices").querySelector(".hinted") ?? this.#target(choice.target))?.focus({ preventScroll: true });
    this.#point(choice.target);
  }

  /** Mark a better move and the one that was played, on the table as it was before either. */
  compare(better, played) {
    const [piece, place] = [this.#piece(better.pick), this.#target(better.target)];
    if (piece && place) place.append(turned(ghostOf(piece), better.turns));
    for (const [word, choice] of Object.entries({ better, played })) {
      for (const element of [this.#piece(choice.pick), this.#target(choice.target)]) {
        if (element && !element.querySelector(".tag")) tag(element, word);
      }
    }
  }

  /** Whether the key meant something here. */
  key({ key, target }) {
    if (!this.#choices.length) return false;
    const onBoard = target.closest("#board") !== null;
    if (/^[1-9]$/.test(key)) {
      if (this.#picked) this.#press(this.#all("[data-pick]")[key - 1]);
      else byId("choices").children[key - 1]?.click();
    } else if (key.toLowerCase() === "r") this.#rotate();
    else if (key in ARROWS && !target.closest("#log, #news")) this.#moveFocus(this.#target(this.#pointed), ...ARROWS[key]);
    else if (key === "Enter" ? onBoard || target === document.body : key === " " && onBoard) {
      this.#press(target.matches("[data-pick]") && !this.#choiceAt(this.#pointed) ? target : this.#target(this.#pointed), true);
    } else return false;
    return true;
  }

  #all = (selector) => [...byId("board").querySelectorAll(selector)];
  #target = (name) => this.#all("[data-target]").find((target) => target.dataset.target === name);
  #piece = (name) => this.#all("[data-pick]").find((pick) => pick.dataset.pick === name);

  /** The moves that a click on a target could mean now. */
  #choicesAt(name) {
    const pick = this.#picked?.dataset.pick ?? null;
    return this.#choices.filter((each) => name && each.target === name && each.pick === pick && each.turns === this.#turns);
  }

  #choiceAt = (name) => this.#choicesAt(name)[0];

  get #rotations() {
    const choices = this.#choices.filter((choice) => choice.pick === this.#picked?.dataset.pick);
    return Math.max(0, ...choices.map((choice) => choice.turns)) + 1;
  }

  /** A button for each move that needs nothing picked up, or for `only` those that a click left open. */
  #showButtons(only = null) {
    const buttons = (only ?? this.#choices.filter((choice) => choice.pick === null)).map(({ move, label }) =>
      make("button", { className: "primary", value: move, onclick: () => this.#onMove(move) }, label),
    );
    const cancel = () => {
      this.#own = null;
      this.#showButtons();
      this.#showMarks();
    };
    if (only) buttons.push(make("button", { onclick: cancel }, "Cancel"));
    byId("choices").replaceChildren(...buttons);
  }

  /** Ask which of the moves that share a target is meant. */
  #narrowTo(choices) {
    this.#showButtons(choices);
    const buttons = [...byId("choices").children];
    this.#own = () => buttons[0].isConnected || byId("choices").replaceChildren(...buttons);
    this.#showMarks();
    buttons[0].focus();
  }

  #press(element, byKey = false) {
    if (element?.getAttribute("role") !== "button") return;
    if (element.dataset.pick) return this.#pickByHand(element);
    const [choice, ...others] = this.#choicesAt(element.dataset.target);
    this.#lastFocus = byKey ? element.dataset.target : null;
    if (others.length) this.#narrowTo([choice, ...others]);
    else if (choice) this.#onMove(choice.move);
  }

  #pickByHand(element) {
    const { pick } = element.dataset;
    if (element === this.#picked && this.#pickedByHand) return this.#rotate();
    const asHinted = pick === this.#hinted?.pick ? this.#hinted.turns : 0;
    this.#choose(element, pick === this.#picked?.dataset.pick ? this.#turns : asHinted, true);
  }

  #rotate() {
    if (this.#rotations > 1) this.#choose(this.#picked, (this.#turns + 1) % this.#rotations, this.#pickedByHand);
  }

  #choose(element, turns, byHand) {
    this.#own = () => this.#pick(element, turns, byHand);
    this.#own();
  }

  #pick(element, turns = 0, byHand = false) {
    [this.#picked, this.#turns, this.#pickedByHand] = [element, turns, byHand];
    this.#showMarks();
  }

  #showMarks() {
    const [element, turns] = [this.#picked, this.#turns];
    for (const button of byId("choices").children) button.classList.toggle("hinted", button.value === this.#hinted?.move);
    for (const pick of this.#all("[data-pick]")) {
      pick.classList.toggle("advised", pick !== element && pick.dataset.pick === this.#hinted?.pick);
      pick.classList.toggle("picked", pick === element);
      pick.setAttribute("aria-pressed", pick === element);
      turned(pick, pick === element ? turns : 0);
    }
    for (const target of this.#all("[data-target]")) {
      const choices = this.#choicesAt(target.dataset.target);
      // While something is in hand the keys can reach every cell, so that they move in straight lines.
      setButton(target, choices.length > 0 || element !== null, choices.length > 0);
      target.classList.toggle("legal", choices.length > 0);
      target.classList.toggle("hinted", choices.includes(this.#hinted));
    }
    byId("rotate").hidden = this.#rotations === 1;
    this.#point(this.#pointed);
  }

  /** Show the picked thing on a target, and mark what it would change. */
  #point(name) {
    this.#pointed = name;
    if (!this.#choices.length) return;
    const choice = this.#choiceAt(name);
    for (const ghost of this.#all(".ghost")) ghost.remove();
    for (const target of this.#all("[data-target]")) {
      target.classList.toggle("pointed", target.dataset.target === name);
      target.classList.toggle("touched", choice?.touches.includes(target.dataset.target) ?? false);
    }
    if (choice && this.#picked) this.#target(name)?.append(ghostOf(this.#picked));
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
    const [next] = targets.filter((target) => cost(target) < Infinity).sort((a, b) => cost(a) - cost(b));
    next?.focus();
    if (next) this.#point(next.dataset.target);
  }
}

const targetOf = (element) => element?.closest("[data-target]")?.dataset.target ?? null;

function centreOf(element) {
  const { e, f } = element.getCTM();
  return [e, f];
}

function turned(piece, turns) {
  piece.querySelector("[data-turns]")?.style.setProperty("transform", `rotate(${90 * turns}deg)`);
  return piece;
}

function ghostOf(piece) {
  const ghost = piece.firstElementChild.cloneNode(true);
  ghost.classList.add("ghost");
  return ghost;
}

/** Give an element an outline for the style sheet to colour, and return its box. */
function outline(element) {
  const { x, y, width, height } = (element.firstElementChild ?? element).getBBox();
  if (!element.querySelector(".mark")) element.append(draw("rect", { class: "mark", x, y, width, height, rx: Math.min(width, height) / 6 }));
  return { x, y, width, height };
}

function tag(element, word) {
  const { x, y, width } = outline(element);
  const pill = draw("rect", { x: -38, y: -12, width: 76, height: 24, rx: 12 });
  element.classList.add(word);
  element.append(draw("g", { class: "tag", transform: `translate(${x + width / 2} ${y})` }, pill, draw("text", { y: 6 }, word)));
}

function setButton(element, isButton, enabled = isButton) {
  element.setAttribute("role", isButton ? "button" : "img");
  element.setAttribute("aria-disabled", !enabled);
  if (isButton) element.setAttribute("tabindex", enabled ? 0 : -1);
  else element.removeAttribute("tabindex");
  if (isButton && !element.querySelector(".mark")) outline(element);
}
