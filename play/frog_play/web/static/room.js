// One game on the screen: played, watched or replayed.

import * as api from "./api.js";
import { Board } from "./board.js";
import { byId, make, setOptions, setParagraphs, showError, showScreen } from "./dom.js";
import { rest } from "./motion.js";

const HINTS_SHOWN = 5;
const EVERYTHING = "all";
const PAUSE_MS = 500; // between the moves of a replay that is running

export class Room {
  #board = new Board((move) => this.#play(move));
  #view = null; // the newest from the server, which the board may not have caught up with
  #drawn = null; // the view on the board
  #drawing = Promise.resolve();
  #task = 0; // each command takes a new number, and work for an older one stops

  constructor() {
    const frame = () => this.#view.frame;
    const clicks = {
      "ask-hint": () => this.#hint(),
      rematch: () => this.#act("advance", {}),
      resign: () => confirm("End this game, and reveal everything?") && this.#act("resign"),
      first: () => this.#seek(0),
      previous: () => this.#seek(Math.max(frame() - 1, 0)),
      next: () => this.#command((isCurrent) => this.#stepOn(isCurrent)),
      last: () => this.#seek(null),
      run: () => (byId("run").textContent === "Pause" ? this.#seek(frame()) : this.run()),
    };
    for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
    byId("position").oninput = ({ target }) => this.#seek(Number(target.value));
    byId("viewer").onchange = ({ target }) => this.#seek(frame(), target.value === EVERYTHING ? null : target.value);
    byId("log").onclick = ({ target }) => this.#view.open && target.matches("li") && this.#seek(target.value);
    document.addEventListener("keydown", (event) => this.#key(event));
  }

  enter(view) {
    this.leave();
    showScreen("game", view.title);
    setParagraphs(byId("rules"), view.rules);
    byId("download").href = `/api/games/${view.id}/record`;
    return this.#command((isCurrent) => this.#follow(view, isCurrent));
  }

  leave() {
    this.#task += 1;
    this.#view = this.#drawn = null;
    this.#drawing = Promise.resolve();
  }

  /** Go through an open game, move by move. */
  run() {
    return this.#command(async (isCurrent) => {
      byId("run").textContent = "Pause";
      if (this.#atEnd) await this.#showFrame(0, this.#view.viewer, isCurrent);
      while (isCurrent() && !this.#atEnd) {
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
        if (isCurrent()) await this.#stepOn(isCurrent);
      }
    });
  }

  get #path() {
    return `games/${this.#view.id}`;
  }

  get #atEnd() {
    return this.#view.phase === "ended" && this.#view.frame === this.#view.log.length - 1;
  }

  async #command(work) {
    const task = ++this.#task;
    const isCurrent = () => task === this.#task;
    byId("run").textContent = "Play";
    byId("game").ariaBusy = "true";
    try {
      await work(isCurrent);
    } catch (error) {
      if (!isCurrent()) return;
      // Another tab has played on, so catch up with it.
      if (error.status === 409) return this.#command(async (still) => this.#follow(await api.get(this.#path), still));
      showError(error.message);
      this.#showControls(this.#view);
    }
    if (isCurrent()) [byId("run").textContent, byId("game").ariaBusy] = ["Play", "false"];
  }

  #play(move) {
    return this.#act("move", { move });
  }

  #act(verb, details) {
    showError("");
    this.#showControls({ ...this.#view, phase: "agent", choices: [] });
    return this.#command(async (isCurrent) => {
      const view = await api.post(`${this.#path}/${verb}`, details && { ...details, step: this.#view.step });
      await this.#follow(view, isCurrent, verb === "move");
    });
  }

  /** Show a view and the agents' replies to it. Each is asked for at once, while the board still moves. */
  async #follow(view, isCurrent, afterOwnMove = false) {
    for (let replies = 0; isCurrent(); replies += 1) {
      this.#show(view, isCurrent, afterOwnMove && replies === 0);
      if (afterOwnMove && replies === 1) byId("status").textContent = view.log.at(-1);
      if (view.open || view.phase !== "agent") return this.#drawing;
      view = await api.post(`${this.#path}/advance`, { step: view.step });
    }
  }

  #seek(frame, seat = this.#view.viewer) {
    return this.#command((isCurrent) => this.#showFrame(frame, seat, isCurrent));
  }

  async #showFrame(frame, seat, isCurrent) {
    const view = await api.get(this.#path, { frame, seat });
    if (!isCurrent()) return;
    this.#drawing = Promise.resolve(); // stepping never waits for an animation
    await this.#show(view, isCurrent);
  }

  /** One frame on. Where agents are being watched, they play it first. */
  async #stepOn(isCurrent) {
    const { frame, viewer } = this.#view;
    let newest = this.#view;
    while (isCurrent() && newest.phase !== "ended" && newest.log.length <= frame + 1) {
      newest = await api.post(`${this.#path}/advance`, { step: newest.step });
    }
    if (isCurrent()) await this.#showFrame(frame + 1, viewer, isCurrent);
  }

  /** The log shows a view at once, and the board when it has finished with earlier ones. */
  #show(view, isCurrent, isOwnMove = false) {
    this.#view = view;
    this.#showLog(view);
    const place = new URLSearchParams({ game: view.id });
    if (view.open) place.set("frame", view.frame);
    if (view.open && view.viewer !== null) place.set("seat", view.viewer);
    history.replaceState(history.state, "", `#${place}`);
    this.#drawing = this.#drawing.then(async () => {
      if (!isCurrent()) return;
      const follows = view.frame === this.#drawn?.frame + 1;
      this.#drawn = view;
      const motion = this.#board.show(view.svg, !follows ? "none" : isOwnMove ? "hurried" : "full");
      this.#showControls(view);
      this.#markLog();
      await motion;
      if (follows && !isOwnMove && !view.open && view.phase === "agent") await rest(1);
    });
    return this.#drawing;
  }

  #showLog({ log, open }) {
    const list = byId("log");
    while (list.children.length > log.length) list.lastChild.remove();
    log.forEach((line, value) => {
      const item = list.children[value] ?? list.appendChild(make("li", { value }));
      if (item.textContent !== line) item.textContent = line;
    });
    list.classList.toggle("open", open);
    this.#markLog();
  }

  #markLog() {
    const list = byId("log");
    const current = list.children[this.#drawn?.frame];
    list.querySelector(".current")?.classList.remove("current");
    current?.classList.add("current");
    list.scrollTop = this.#view.open && current ? current.offsetTop - list.clientHeight / 2 : list.scrollHeight;
  }

  #showControls(view) {
    const last = view.log.length - 1;
    const atEnd = view.phase === "ended" && view.frame === last;
    byId("game").dataset.phase = view.phase;
    byId("game").dataset.frame = view.frame;
    const tellsMove = view.open ? !atEnd : view.phase === "agent";
    byId("status").textContent = tellsMove ? view.log[view.frame] : view.status;
    byId("hint").replaceChildren();
    this.#board.offer(view.choices);
    byId("playing").hidden = view.open;
    byId("rematch").hidden = view.phase !== "rematch";
    byId("ask-hint").disabled = view.phase !== "move";
    if (view.phase === "rematch" && !view.open) byId("rematch").focus({ preventScroll: true });
    byId("looking").hidden = !view.open;
    byId("first").disabled = byId("previous").disabled = view.frame === 0;
    byId("next").disabled = atEnd;
    byId("last").disabled = view.frame === last;
    Object.assign(byId("position"), { max: last, value: view.frame });
    const seats = view.names.map((name, seat) => [seat, `What ${name} knew`]);
    setOptions(byId("viewer"), [[EVERYTHING, "Everything"], ...seats], view.viewer);
  }

  async #hint() {
    const view = this.#view;
    setParagraphs(byId("hint"), ["Thinking…"]);
    const hint = await api.get(`${this.#path}/hint`).catch((error) => ({ source: error.message, moves: [] }));
    if (this.#view !== view || byId("ask-hint").disabled) return;
    setParagraphs(byId("hint"), [hint.source, hint.outlook].filter(Boolean));
    for (const { move, probability } of hint.moves.slice(0, HINTS_SHOWN)) {
      const suggest = () => this.#board.suggest(move);
      const { label } = view.choices.find((choice) => choice.move === move);
      const share = probability < 0.005 ? "<1%" : `${Math.round(100 * probability)}%`;
      const row = make("button", { onclick: () => this.#play(move), onpointerenter: suggest, onfocus: suggest });
      row.append(make("span", {}, label), make("progress", { value: probability }), make("span", {}, share));
      byId("hint").append(row);
    }
    this.#board.suggest(hint.moves[0]?.move);
  }

  #key(event) {
    if (!this.#view || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    const keys = this.#view.open
      ? { arrowleft: "previous", arrowright: "next", home: "first", end: "last", p: "run" }
      : { h: "ask-hint" };
    const button = keys[event.key.toLowerCase()];
    if (button) byId(button).click();
    if (button || this.#board.key(event)) event.preventDefault();
  }
}
