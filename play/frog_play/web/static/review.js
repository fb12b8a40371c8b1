// A game's review: the win-chance graph, the marks in the list of moves, and luck beside skill.

import { byId, draw, make, setParagraphs } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, EDGE] = [400, 104, 30, 8];
const WORST_SHOWN = 3;
const SIGNS = { mistake: "?", blunder: "??" };

const points = (chance) => (100 * Math.abs(chance)).toFixed(Math.abs(chance) < 0.095 ? 1 : 0);
const signed = (chance) => (Number(points(chance)) ? `${chance < 0 ? "−" : "+"}${points(chance)}` : "0");
const capital = (word) => word[0].toUpperCase() + word.slice(1);

export class Review {
  #data;
  #names;
  #side; // the seat whose win chance the graph follows
  #frame = 0;
  #onFrame;
  #onMove;

  /** `onFrame(frame)` and `onMove(move)` are called with what is clicked. */
  constructor(data, { names, people }, onFrame, onMove) {
    [this.#data, this.#names, this.#onFrame, this.#onMove] = [data, names, onFrame, onMove];
    this.mistakes = data.moves.filter((move) => move.grade);
    const sides = names.map((_, seat) => make("button", { onclick: () => this.#follow(seat) }, this.#named(seat), make("b")));
    byId("graph").replaceChildren(draw("svg"), make("p", { role: "group", ariaLabel: "Whose win chance to follow" }, ...sides));
    this.#follow(people[0] ?? 0);
    this.#showTally();
    this.#showMistakes();
    byId("judge").textContent = `Judged by ${data.judge}${data.rough ? ", roughly" : ""}`;
    setParagraphs(byId("method"), [
      "A point of win chance is a hundredth of a seat's chance to win. " +
        "Luck is what chance's outcomes added to a seat's win chance, beyond what could be expected of them. " +
        "A move's cost is how far it falls short of the judge's best, going only by what that seat knew.",
      data.method,
    ]);
    reveal(true);
  }

  static clear() {
    for (const badge of byId("log").querySelectorAll("button")) badge.remove();
    reveal(false);
  }

  move(number) {
    return this.#data.moves.find((move) => move.number === Number(number));
  }

  /** What to say while a move is compared with the better one. */
  comparison(move) {
    const cost = `${points(move.cost)}${move.margin ? ` ± ${points(move.margin)}` : ""} points of win chance`;
    const detail = `${this.#names[move.seat]} chose “${move.played.label}”, which cost ${cost}.`;
    return [`${capital(move.grade ?? "slip")}. Better was “${move.better.label}”.`, detail];
  }

  /** Move the graph's cursor, and give a button for each mistake in that frame. */
  point(frame) {
    this.#frame = frame;
    byId("graph").querySelector(".cursor").setAttribute("transform", `translate(${this.#x(frame)})`);
    byId("graph").querySelectorAll("button").forEach((button, seat) => {
      button.ariaPressed = seat === this.#side;
      button.lastChild.textContent = `${Math.round(100 * this.#data.win_chances[frame][seat])}%`;
    });
    return this.mistakes.filter((move) => move.frame === frame).map((move) => this.#badge(move, ": show the better move"));
  }

  get #step() {
    return (WIDTH - LEFT - EDGE) / Math.max(this.#data.win_chances.length - 1, 1);
  }

  #x = (frame) => LEFT + frame * this.#step;
  #y = (chance) => EDGE + (1 - chance) * (HEIGHT - 2 * EDGE);
  #named = (seat) => this.#coloured(seat, make("span", { className: "seat" }, this.#names[seat]));

  #coloured(seat, element) {
    element.style.setProperty("--seat", this.#data.colours[seat]);
    return element;
  }

  #follow(seat) {
    this.#side = seat;
    byId("graph").firstChild.replaceWith(this.#graph());
    this.point(this.#frame);
  }

  #badge(move, more = "") {
    const title = `${capital(move.grade)}, which cost ${points(move.cost)} points of win chance. Better was ${move.better.label}.`;
    const onclick = () => this.#onMove(move);
    return make("button", { className: `badge ${move.grade}`, title, onclick }, `${SIGNS[move.grade]} ${signed(-move.cost)}${more}`);
  }

  #graph() {
    const [chances, side] = [this.#data.win_chances, this.#side];
    // Of two seats, one line would only mirror the other.
    const rivals = this.#names.length > 2 ? [...this.#names.keys()].filter((seat) => seat !== side) : [];
    const course = (seat) => chances.map((row, frame) => `${this.#x(frame)},${this.#y(row[seat])}`).join(" ");
    const level = (chance) => [
      draw("path", { class: "level", d: `M${LEFT} ${this.#y(chance)}H${WIDTH - EDGE}` }),
      draw("text", { x: LEFT - 5, y: this.#y(chance) + 4 }, `${100 * chance}`),
    ];
    const even = [chances.length - 1, 0].map((frame) => `${this.#x(frame)},${this.#y(1 / this.#names.length)}`).join(" ");
    const dots = this.mistakes.map((move) => {
      const chance = chances[move.frame][rivals.includes(move.seat) ? move.seat : side];
      const place = { cx: this.#x(move.frame), cy: this.#y(chance), r: move.grade === "blunder" ? 5.5 : 4 };
      const title = draw("title", {}, `${this.#names[move.seat]}: ${move.grade}, ${signed(-move.cost)} points of win chance`);
      return this.#coloured(move.seat, draw("circle", { "data-move": move.number, ...place }, title));
    });
    const graph = draw(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `Win chance of ${this.#names[side]} after each move, with a dot at each mistake` },
      ...[0, 0.5, 1].flatMap(level),
      draw("text", { class: "caption", x: LEFT + 6, y: EDGE + 13 }, "Win chance, %"),
      this.#coloured(side, draw("polygon", { points: `${course(side)} ${even}` })),
      draw("path", { class: "cursor", d: `M0 0V${HEIGHT}` }),
      ...[...rivals, side].map((seat) => this.#coloured(seat, draw("polyline", { class: seat === side ? "side" : "rival", points: course(seat) }))),
      ...dots,
    );
    const seek = ({ clientX }) => {
      const { left, width } = graph.getBoundingClientRect();
      const frame = Math.round((((clientX - left) * WIDTH) / width - LEFT) / this.#step);
      this.#onFrame(Math.min(Math.max(frame, 0), chances.length - 1));
    };
    graph.onclick = (event) => (event.target.dataset.move ? this.#onMove(this.move(event.target.dataset.move)) : seek(event));
    graph.onpointermove = (event) => event.buttons && seek(event);
    return graph;
  }

  #showTally() {
    const { luck, costs, mistakes } = this.#data;
    const longest = Math.max(0.1, ...luck.map(Math.abs), ...costs);
    const cell = (chance, note = "") => {
      const bar = make("i", { className: chance < 0 ? "loss" : "gain" });
      bar.style.width = `${(100 * Math.abs(chance)) / longest}%`;
      return make("td", {}, make("b", {}, signed(chance)), make("small", {}, note), bar);
    };
    const rows = this.#names.map((_, seat) => {
      const count = ` ${mistakes[seat] || "no"} mistake${mistakes[seat] === 1 ? "" : "s"}`;
      return make("tr", {}, make("th", {}, this.#named(seat)), cell(luck[seat]), cell(-costs[seat], count));
    });
    byId("tally").replaceChildren(...rows);
  }

  #showMistakes() {
    for (const move of this.mistakes) byId("log").children[move.frame].append(this.#badge(move));
    const rows = this.#data.worst.slice(0, WORST_SHOWN).map((number) => {
      const move = this.move(number);
      return make("p", {}, this.#badge(move, ` at move ${move.frame}`), ` ${this.#names[move.seat]}: ${move.played.label}`);
    });
    byId("worst").replaceChildren(...(rows.length ? rows : [make("p", {}, "The judge found no clear mistake.")]));
  }
}

function reveal(isShown) {
  byId("review").hidden = byId("graph").hidden = !isShown;
  byId("position").hidden = isShown;
  byId("game").classList.toggle("reviewing", isShown);
}
