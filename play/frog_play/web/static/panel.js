// The words and controls beside the board, written from the server's views.

import { byId, make, setOptions, setParagraphs } from "./dom.js";

export const EVERYTHING = "all";
const HINTS_SHOWN = 5;

export function showStatus(status, ...detail) {
  byId("status").textContent = status;
  byId("detail").replaceChildren(...detail);
}

export function showControls(view) {
  const { phase, open, covered, frame, log } = view;
  const atEnd = phase === "ended" && frame === log.length - 1;
  Object.assign(byId("game").dataset, { phase, frame, mode: open ? "looking" : covered ? "covered" : "playing" });
  showCover(view);
  if (!open) showStatus(view.status, ...view.reminders.map((words) => make("mark", {}, words)));
  else if (atEnd) showStatus(view.status, log[frame]);
  else showStatus(log[frame]);
  byId("hint").replaceChildren();
  byId("hint").ariaBusy = "false";
  for (const id of ["news", "playing", "ask-hint", "resign"]) byId(id).hidden = open;
  for (const id of ["looking", "viewer", "download"]) byId(id).hidden = !open;
  byId("rematch").hidden = phase !== "rematch";
  byId("ask-hint").disabled = phase !== "move";
  byId("ask-hint").hidden ||= phase === "handover";
  byId("hand-over").hidden = phase !== "handover";
  if (phase === "handover") byId(covered ? "uncover" : "hand-over").focus({ preventScroll: true });
  if (phase === "rematch" && !open) byId("rematch").focus({ preventScroll: true });
  byId("again").hidden = !view.again;
  byId("again").textContent = view.people.length === 0 ? "Watch another" : "Play again";
  byId("source").hidden = !view.source;
  byId("first").disabled = byId("previous").disabled = frame === 0;
  byId("next").disabled = byId("last").disabled = atEnd;
  Object.assign(byId("position"), { max: log.length - 1, value: frame });
  const seats = view.names.map((name, seat) => [seat, `What ${name === "You" ? "you" : name} knew`]);
  setOptions(byId("viewer"), [[EVERYTHING, "Everything"], ...seats], view.viewer);
}

function showCover({ covered, phase, status }) {
  byId("cover").hidden = !covered;
  byId("cover-status").textContent = covered ? status : "";
  byId("uncover").disabled = phase === "agent";
  byId("uncover").textContent = phase === "rematch" ? "Begin the rematch" : "Show my side";
}

export function showLog({ log, open, news }) {
  const list = byId("log");
  while (list.children.length > log.length) list.lastChild.remove();
  log.forEach((line, value) => {
    const item = list.children[value] ?? list.appendChild(make("li", { value }, make("span")));
    if (item.firstChild.textContent !== line) item.firstChild.textContent = line;
  });
  list.classList.toggle("open", open);
  const box = byId("news");
  box.hidden = open;
  box.replaceChildren(...news.map(({ frame, urgent }) => make("p", { className: urgent ? "urgent" : "" }, log[frame])));
  box.scrollTop = (box.querySelector(".urgent")?.offsetTop ?? box.scrollHeight) - 4;
}

export function markLog(frame) {
  const list = byId("log");
  const current = list.children[frame];
  list.querySelector(".current")?.classList.remove("current");
  current?.classList.add("current");
  if (!list.classList.contains("open") || !current) return void (list.scrollTop = list.scrollHeight);
  // A line in sight stays where it is, so that the list does not move under the pointer.
  const top = current.offsetTop - list.scrollTop;
  if (top < 0 || top + current.offsetHeight > list.clientHeight) list.scrollTop = current.offsetTop - list.clientHeight / 2;
}

/** Pointing at a row previews its move on the board. Leaving the rows goes back to the first, or to the person's pick. */
export function showHint({ source, outlook, moves }, choices, board, play, mayPick) {
  const rows = moves.slice(0, HINTS_SHOWN).map(({ move, probability }) => {
    const suggest = () => board.suggest(move);
    const { label } = choices.find((choice) => choice.move === move);
    const share = probability < 0.005 ? "<1%" : `${Math.round(100 * probability)}%`;
    const parts = [make("span", {}, label), make("progress", { value: probability }), make("span", {}, share)];
    return make("button", { onclick: () => play(move), onpointermove: suggest, onfocus: suggest }, ...parts);
  });
  setParagraphs(byId("hint"), [source, outlook].filter(Boolean));
  byId("hint").prepend(make("div", { onpointerleave: () => board.advise(moves[0]?.move, true) }, ...rows));
  board.advise(moves[0]?.move, mayPick);
}
