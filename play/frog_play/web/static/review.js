// A game's review: the graph of win chances or payoffs, the marks in the list of moves, and luck beside skill.

import { byId, draw, make, setParagraphs } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, EDGE] = [400, 104, 30, 8];
const WORST_SHOWN = 3;
const SIGNS = { mistake: "?", blunder: "??" };

const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** How figures are told: in points of win chance or, if the game has them, in payoffs. */
function scaleOf({ max_payoff: most, expected_payoffs, win_chances }, seats) {
  const digits = most && Math.min(Math.max(2 - Math.floor(Math.log10(most)), 0), 20);
  const points = (value) => (most ? Math.abs(value).toFixed(digits) : (100 * Math.abs(value)).toFixed(Math.abs(value) < 0.095 ? 1 : 0));
  const signed = (value) => (Number(points(value)) ? `${value < 0 ? "−" : "+"}${points(value)}` : "0");
  const wins = {
    course: win_chances,
    levels: [0, 0.5, 1],
    even: 1 / seats,
    name: "win chance",
    unit: "points of win chance",
    heading: "Points of win chance",
    caption: "Win chance, %",
    meaning: "A point of win chance is a hundredth of a seat's chance to win.",
    tick: (chance) => `${100 * chance}`,
    told: (chance) => `${Math.round(100 * chance)}%`,
  };
  const payoffs = {
    course: expected_payoffs,
    levels: [-most, 0, most],
    even: 0,
    name: "expected payoff",
    unit: "in payoff",
    heading: "Payoff",
    caption: "Expected payoff",
    meaning: "Figures are in the game's payoffs.",
    tick: (payoff) => payoff.toLocaleString("en", { notation: "compact" }),
    told: signed,
  };
  return { points, signed, ...(most ? payoffs : wins) };
}

export class Review {
  #data;
  #names;
  #scale;
  #side; // the seat that the graph follows
  #frame = 0;
  #onFrame;
  #onMove;

  /** `onFrame(frame)` and `onMove(move)` are called with what is clicked. */
  constructor(data, { names, people }, onFrame, onMove) {
    [this.#data, this.#names, this.#onFrame, this.#onMove] = [data, names, onFrame, onMove];
    this.#scale = scaleOf(data, names.length);
    const { name, heading, meaning } = this.#scale;
    byId("review").querySelector("th").textContent = heading;
    this.mistakes = data.moves.filter((move) => move.grade);
    const sides = names.map((_, seat) => make("button", { onclick: () => this.#follow(seat) }, this.#named(seat), make("b")));
    byId("graph").replaceChildren(draw("svg"), make("p", { role: "group", ariaLabel: `Whose ${name} to follow` }, ...sides));
    this.#follow(people[0] ?? 0);
    this.#showTally();
    this.#showMistakes();
    byId("judge").textContent = `Judged by ${data.judge}${data.rough ? ", roughly" : ""}`;
    setParagraphs(byId("method"), [
      `${meaning} Luck is what chance's outcomes added to a seat's ${name}, beyond what could be expected of them. ` +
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
    const { points, unit } = this.#scale;
    const cost = `${points(move.cost)}${move.margin ? ` ± ${points(move.margin)}` : ""} ${unit}`;
    const detail = `${this.#names[move.seat]} chose “${move.played.label}”, which cost ${cost}.`;
    return [`${capital(move.grade ?? "slip")}. Better was “${move.better.label}”.`, detail];
  }

  /** Move the graph's cursor, and give a button for each mistake in that frame. */
  point(frame) {
    this.#frame = frame;
    byId("graph").querySelector(".cursor").setAttribute("transform", `translate(${this.#x(frame)})`);
    byId("graph").querySelectorAll("button").forEach((button, seat) => {
      button.ariaPressed = seat === this.#side;
      button.lastChild.textContent = this.#scale.told(this.#scale.course[frame][seat]);
    });
    return this.mistakes.filter((move) => move.frame === frame).map((move) => this.#badge(move, ": show the better move"));
  }

  get #span() {
    return this.#scale.levels[2] - this.#scale.levels[0];
  }

  get #step() {
    return (WIDTH - LEFT - EDGE) / Math.max(this.#scale.course.length - 1, 1);
  }

  #x = (frame) => LEFT + frame * this.#step;
  #y = (value) => EDGE + ((this.#scale.levels[2] - value) / this.#span) * (HEIGHT - 2 * EDGE);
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
    const { points, signed, unit } = this.#scale;
    const title = `${capital(move.grade)}, which cost ${points(move.cost)} ${unit}. Better was ${move.better.label}.`;
    const onclick = () => this.#onMove(move);
    return make("button", { className: `badge ${move.grade}`, title, onclick }, `${SIGNS[move.grade]} ${signed(-move.cost)}${more}`);
  }

  #graph() {
    const [{ course: chances, levels, name, unit, caption, tick, signed }, side] = [this.#scale, this.#side];
    // Of two seats that play for a win, one line would only mirror the other.
    const rivals = this.#names.length > 2 || this.#data.max_payoff ? [...this.#names.keys()].filter((seat) => seat !== side) : [];
    const course = (seat) => chances.map((row, frame) => `${this.#x(frame)},${this.#y(row[seat])}`).join(" ");
    const level = (chance) => [
      draw("path", { class: "level", d: `M${LEFT} ${this.#y(chance)}H${WIDTH - EDGE}` }),
      draw("text", { x: LEFT - 5, y: this.#y(chance) + 4 }, tick(chance)),
    ];
    const even = [chances.length - 1, 0].map((frame) => `${this.#x(frame)},${this.#y(this.#scale.even)}`).join(" ");
    const dots = this.mistakes.map((move) => {
      const chance = chances[move.frame][rivals.includes(move.seat) ? move.seat : side];
      const place = { cx: this.#x(move.frame), cy: this.#y(chance), r: move.grade === "blunder" ? 5.5 : 4 };
      const title = draw("title", {}, `${this.#names[move.seat]}: ${move.grade}, ${signed(-move.cost)} ${unit}`);
      return this.#coloured(move.seat, draw("circle", { "data-move": move.number, ...place }, title));
    });
    const graph = draw(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${capital(name)} of ${this.#names[side]} after each move, with a dot at each mistake` },
      ...levels.flatMap(level),
      draw("text", { class: "caption", x: LEFT + 6, y: EDGE + 13 }, caption),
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
    const longest = Math.max(0.1 * this.#span, ...luck.map(Math.abs), ...costs);
    const cell = (chance, note = "") => {
      const bar = make("i", { className: chance < 0 ? "loss" : "gain" });
      bar.style.width = `${(100 * Math.abs(chance)) / longest}%`;
      return make("td", {}, make("b", {}, this.#scale.signed(chance)), make("small", {}, note), bar);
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
