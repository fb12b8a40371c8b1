// One game on the screen: played, watched, replayed or reviewed.

import * as api from "./api.js";
import { Board } from "./board.js";
import { address, byId, reporting, setParagraphs, showError, showScreen } from "./dom.js";
import { rest } from "./motion.js";
import { EVERYTHING, markLog, showControls, showHint, showLog, showStatus } from "./panel.js";
import { Review } from "./review.js";

const PAUSE_MS = 500; // between the moves of a replay that is running
const REPLAY_KEYS = { arrowleft: "previous", arrowright: "next", home: "first", end: "last", p: "run", m: "ask-review" };

export class Room {
  view = null; // the newest that was shown, which the board may not have caught up with
  #board = new Board((move) => this.#act("move", { move }));
  #drawn = null; // the view on the board
  #drawing = Promise.resolve();
  #task = 0; // each command takes a new number, and work for an older one stops
  #wanted = null; // the frame and seat last asked for, so that quick presses add up
  #advancing = null; // a watched agent's move that is on its way
  #running = false;
  #review = null;
  #reviewing = false; // while the server works on it
  #compared = null; // the move that the board shows beside a better one
  #hinting = null; // aborts the request for a hint
  #filter = {}; // of the list that a replay was chosen from

  #actions = {
    "ask-hint": () => this.#hint(),
    rematch: () => this.#act("advance", {}),
    "hand-over": () => this.#cover(),
    uncover: () => this.#act(this.view.phase === "rematch" ? "advance" : "uncover", {}),
    resign: () => byId("confirm").showModal(),
    "resign-now": () => this.#act("resign"),
    first: () => this.#seek(0),
    previous: () => this.#seek(Math.max(this.#wanted.frame - 1, 0)),
    next: () => this.#seek(this.#wanted.frame + (this.#compared ? 0 : 1)),
    last: () => this.#seek(Infinity),
    run: () => (this.#running ? this.#seek(this.view.frame) : this.run()),
    "ask-review": () => (this.#review ? this.#nextMistake() : this.openReview()),
  };

  constructor() {
    for (const [id, action] of Object.entries(this.#actions)) byId(id).addEventListener("click", action);
    byId("position").oninput = ({ target }) => this.#seek(Number(target.value));
    byId("viewer").onchange = ({ target }) => this.#seek(this.#wanted.frame, target.value === EVERYTHING ? null : target.value);
    byId("log").onclick = ({ target }) => this.view.open && target.matches("li, span") && this.#seek(target.closest("li").value);
    byId("download").onclick = reporting(async (event) => {
      event.preventDefault(); // the browser would say nothing of a failure
      await api.get(`${this.#path}/record`);
      location.assign(byId("download").href);
    });
    document.addEventListener("keydown", (event) => this.#key(event));
  }

  enter(view, filter = {}) {
    this.#filter = filter;
    this.#board.clear();
    byId("game").inert = false;
    showScreen("game", view.title);
    setParagraphs(byId("rules"), view.rules);
    byId("download").href = `/api/games/${view.id}/record`;
    return this.#command((isCurrent) => this.#follow(view, isCurrent));
  }

  leave() {
    this.#task += 1;
    this.view = this.#drawn = this.#review = this.#advancing = this.#compared = null;
    this.#reviewing = false;
    this.#drawing = Promise.resolve();
    Review.clear();
    byId("confirm").close();
    Object.assign(byId("game"), { inert: true, ariaBusy: "true" });
  }

  /** Go through an open game, move by move. */
  run() {
    return this.#command(async (isCurrent) => {
      this.#setRunning(true);
      const atEnd = () => this.view.phase === "ended" && this.view.frame === this.view.log.length - 1;
      if (atEnd()) await this.#goTo(0, this.#wanted.seat, isCurrent);
      while (isCurrent() && !atEnd()) {
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
        if (isCurrent()) await this.#goTo(this.view.frame + 1, this.#wanted.seat, isCurrent);
      }
    });
  }

  /** Fetch the review, which can take a while; the replay works meanwhile. Then compare move `number`, if given. */
  async openReview(number = null) {
    if (this.#reviewing || this.view.phase !== "ended") return;
    this.#reviewing = true;
    this.#showReview();
    const data = await api.get(`${this.#path}/review`).catch((error) => error);
    if (data.name === "AbortError") return;
    this.#reviewing = false;
    if (data instanceof Error) showError(data.message);
    else this.#review = new Review(data, this.view, (frame) => this.#seek(frame), (move) => this.#compare(move));
    showControls(this.view);
    this.#showReview();
    markLog(this.view.frame);
    this.#writeAddress();
    if (this.#review?.move(number)?.cost) await this.#compare(this.#review.move(number));
  }

  get #path() {
    return `games/${this.view.id}`;
  }

  #setRunning(running) {
    this.#running = running;
    byId("run").textContent = running ? "Pause" : "Auto";
  }

  async #command(work) {
    const task = ++this.#task;
    const isCurrent = () => task === this.#task;
    this.#hinting?.abort();
    this.#setRunning(false);
    byId("game").ariaBusy = "true";
    try {
      await work(isCurrent);
    } catch (error) {
      if (!isCurrent()) return;
      if (error.status === 409) return this.#catchUp();
      showError(error.message);
      this.#wanted = { frame: this.view.frame, seat: this.view.viewer };
      this.#showControls(this.view);
    }
    if (!isCurrent()) return;
    this.#setRunning(false);
    byId("game").ariaBusy = "false";
  }

  /** Show the game as the server has it, since another tab may have played on. */
  #catchUp() {
    return this.#command(async (isCurrent) => this.#follow(await api.get(this.#path), isCurrent));
  }

  /** The page drops its secrets at once, and the server covers a game whenever it is looked up anew. */
  #cover() {
    this.#drawing = Promise.resolve();
    const covered = { ...this.view, covered: true, phase: "agent", status: "", svg: "", log: [], news: [], reminders: [] };
    return this.#command(async (isCurrent) => {
      await this.#show(covered, isCurrent);
      await this.#follow(await api.get(this.#path), isCurrent);
    });
  }

  #act(verb, details) {
    showError("");
    this.#showControls({ ...this.view, phase: "agent", choices: [] });
    return this.#command(async (isCurrent) => {
      const view = await api.post(`${this.#path}/${verb}`, details && { ...details, step: this.view.step });
      await this.#follow(view, isCurrent, verb === "move");
    });
  }

  /** Show a view and the agents' replies to it. Each is asked for at once, while the board still moves. */
  async #follow(view, isCurrent, afterOwnMove = false) {
    for (let replies = 0; isCurrent(); replies += 1) {
      this.#show(view, isCurrent, afterOwnMove && replies === 0);
      if (view.open || view.phase !== "agent") return this.#drawing;
      view = await api.post(`${this.#path}/advance`, { step: view.step });
    }
  }

  #seek(frame, seat = this.#wanted.seat) {
    return this.#command((isCurrent) => this.#goTo(frame, seat, isCurrent));
  }

  /** Show a frame. Where agents are being watched, they play as far as that first. */
  async #goTo(frame, seat, isCurrent) {
    const lastOf = ({ log }) => log.length - 1;
    this.#wanted = { frame: this.view.phase === "ended" ? Math.min(frame, lastOf(this.view)) : frame, seat };
    this.#compared = null;
    while (this.view.phase !== "ended" && lastOf(this.view) < frame) {
      await this.#advance();
      if (!isCurrent()) return;
    }
    const view = await api.get(this.#path, { frame: Math.min(frame, lastOf(this.view)), seat });
    if (!isCurrent()) return;
    this.#drawing = Promise.resolve(); // stepping never waits for an animation
    await this.#show(view, isCurrent);
  }

  /** One move of a watched game. Commands share it, so that none asks for the same move twice. */
  #advance() {
    const { phase: waitingFor, status: thinking } = this.view;
    if (waitingFor === "agent") byId("detail").textContent = thinking;
    return (this.#advancing ??= api
      .post(`${this.#path}/advance`, { step: this.view.step })
      .then(({ step, phase, status, log }) => {
        if (step < this.view.step) return;
        // Its words are for one who sees everything, so the lines that a seat's view has stay as they are.
        this.view = { ...this.view, step, phase, status, log: log.map((line, frame) => this.view.log[frame] ?? line) };
      })
      .finally(() => (this.#advancing = null)));
  }

  /** The log shows a view at once, and the board when it has finished with earlier ones. */
  #show(view, isCurrent, isOwnMove = false) {
    [this.view, this.#wanted] = [view, { frame: view.frame, seat: view.viewer }];
    // At the end, the layout changes only once the board has caught up.
    if (!view.open || this.#drawn?.open !== false) showLog(view);
    markLog(this.#drawn?.frame);
    this.#writeAddress();
    this.#drawing = this.#drawing.then(async () => {
      if (!isCurrent()) return;
      const follows = view.frame === this.#drawn?.frame + 1;
      this.#drawn = view;
      const motion = view.covered ? this.#board.clear() : this.#board.show(view.svg, !follows ? "none" : isOwnMove ? "hurried" : "full");
      if (view.open) showLog(view);
      this.#showControls(view);
      markLog(view.frame);
      await motion;
      if (follows && !isOwnMove && !view.open && view.phase === "agent") await rest(1);
    });
    return this.#drawing;
  }

  #showControls(view) {
    showControls(view);
    this.#board.offer(view.choices);
    this.#showReview();
  }

  #showReview() {
    const [button, review] = [byId("ask-review"), this.#review];
    button.textContent = review ? "Next mistake" : this.#reviewing ? "Reviewing…" : "Review the game";
    button.disabled = this.view.phase !== "ended" || this.#reviewing || review?.mistakes.length === 0;
    const badges = review?.point(this.view.frame) ?? [];
    if (badges.length) byId("detail").replaceChildren(...badges);
  }

  #writeAddress() {
    const { id, open, frame, viewer } = this.view;
    const review = this.#review && (this.#compared?.number ?? "all");
    history.replaceState(history.state, "", address(open ? { game: id, frame, seat: viewer, review, ...this.#filter } : { game: id }));
  }

  #nextMistake() {
    const { mistakes } = this.#review;
    const isLater = (move) => (this.#compared ? move.number > this.#compared.number : move.frame > this.#wanted.frame);
    if (mistakes.length) this.#compare(mistakes.find(isLater) ?? mistakes[0]);
  }

  /** The table before a move, as its seat saw it. Next then shows what was played. */
  #compare(move) {
    [this.#compared, this.#wanted] = [move, { ...this.#wanted, frame: move.frame }];
    return this.#command(async (isCurrent) => {
      const { svg } = await api.get(`${this.#path}/review/${move.number}`);
      if (!isCurrent()) return;
      this.view = { ...this.view, svg, frame: move.frame };
      this.#drawn = { ...this.view, frame: move.frame - 1 };
      this.#writeAddress();
      this.#board.show(svg, "none");
      this.#showControls(this.view);
      this.#board.compare(move.better, move.played);
      byId("next").disabled = false;
      showStatus(...this.#review.comparison(move));
      markLog(move.frame);
      byId("board").scrollIntoView({ block: "nearest" });
    });
  }

  async #hint() {
    const [{ view }, panel, focused] = [this, byId("hint"), document.activeElement];
    if (byId("ask-hint").disabled || panel.ariaBusy === "true") return;
    setParagraphs(panel, ["Thinking…"]);
    panel.ariaBusy = "true";
    this.#hinting = new AbortController();
    const hint = await api.get(`${this.#path}/hint`, { step: view.step }, this.#hinting.signal).catch((error) => error);
    if (hint.name === "AbortError") return;
    panel.ariaBusy = "false";
    if (hint.status === 409) return this.#catchUp();
    if (hint instanceof Error) return setParagraphs(panel, [hint.message]);
    // Whoever has moved the focus meanwhile is on the way to a move of their own.
    showHint(hint, view.choices, this.#board, (move) => this.#act("move", { move }), document.activeElement === focused);
  }

  #key(event) {
    if (!this.view || byId("confirm").open || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = (this.view.open ? REPLAY_KEYS : { h: "ask-hint" })[event.key.toLowerCase()];
    if (action) this.#actions[action]();
    if (action || this.#board.key(event)) event.preventDefault();
  }
}
