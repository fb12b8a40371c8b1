// An opened record file: the list of its games, and the way from one replay to the next.

import * as api from "./api.js";
import { address, byId, make, reporting, setOptions, showScreen } from "./dom.js";

const DAMAGED = "damaged=true";

const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

// How far each list was opened and scrolled. A browser may refuse storage, which loses only that.
function place(list, change = null) {
  try {
    const known = JSON.parse(sessionStorage.getItem(list));
    if (change) sessionStorage.setItem(list, JSON.stringify({ ...known, ...change }));
    return known ?? {};
  } catch {
    return {};
  }
}

/** `filter` has `lost_by`, an agent's place among the file's agents, or `damaged`, or neither. */
export async function showFile(file, filter) {
  const [path, list] = [`files/${encodeURIComponent(file)}`, address({ file, ...filter })];
  const { rows = 1, scroll = 0, seen } = place(list);
  const games = [];
  const fetchMore = async () => {
    const page = await api.get(path, { ...filter, after: games.at(-1)?.number });
    games.push(...page.games);
    return page;
  };
  let page = await fetchMore();
  while (page.more && (games.length < rows || games.at(-1).number < seen)) page = await fetchMore();

  let totals = null;
  const showRows = () => {
    const fresh = games.slice(byId("file-games").children.length);
    byId("file-games").append(...fresh.map((game) => row(game, filter, game.number === seen)));
    byId("more-games").hidden = !page.more;
    showNote(games.length, page, totals);
    place(list, { rows: games.length });
  };
  showScreen("file", "Recorded games");
  showFilter(page, filter);
  byId("file-games").replaceChildren();
  showRows();
  scrollTo(0, scroll);
  byId("file-games").querySelector(".seen")?.scrollIntoView({ block: "nearest" });
  window.onscroll = () => place(list, { scroll: scrollY });
  byId("more-games").onclick = reporting(async ({ target }) => {
    target.disabled = true;
    page = await fetchMore().finally(() => (target.disabled = false));
    showRows();
  });

  totals = await api.get(`${path}/totals`, filter); // which checks every game, so it may come much later
  showRows();
}

function showFilter({ id, name, agents }, filter) {
  byId("file-name").textContent = name;
  const losses = agents.map((agent, place) => [`lost_by=${place}`, `Lost by ${agent}`]);
  setOptions(byId("lost-by"), [["", "All games"], ...losses, [DAMAGED, "Damaged games"]], address(filter).slice(1));
  byId("lost-by").onchange = ({ target }) => location.replace(address({ file: id, ...Object.fromEntries(new URLSearchParams(target.value)) }));
  byId("file-damage").href = `${address({ file: id })}&${DAMAGED}`;
}

function showNote(shown, { count }, totals) {
  const listed = totals?.listed ?? count;
  const whole = listed === count ? counted(count, "game") : `${counted(listed, "such game")}, among ${count.toLocaleString()}`;
  byId("file-note").textContent = totals ? `Showing ${shown.toLocaleString()} of ${whole}.` : "Checking the games…";
  byId("file-damage").textContent = totals?.damaged ? `${counted(totals.damaged, "game")} cannot be shown` : "";
}

function row({ number, id, title, players, scores, winners, problem }, filter, isSeen) {
  const label = make("b", {}, String(number));
  if (problem) return make("li", {}, make("div", { className: "damaged" }, label, make("span", {}, problem)));
  const seats = players.map((name, seat) =>
    make("span", { className: winners.includes(seat) ? "winner" : "" }, name, make("b", { title: "Score or payoff" }, String(Number(scores[seat].toPrecision(10))))),
  );
  const result = winners.length > 1 ? "shared" : winners.length ? `seat ${winners[0]} won` : "unfinished";
  const parts = [label, make("span", { className: "seats" }, ...seats), make("small", {}, `${title}, ${result}`)];
  return make("li", {}, make("a", { href: address({ game: id, frame: 0, ...filter }), className: isSeen ? "seen" : "" }, ...parts));
}

/** Say which of a file's games is on the screen, and lead to its list and its neighbours there. */
export async function showSource({ file, name, number, count }, filter) {
  const list = address({ file, ...filter });
  place(list, { seen: number });
  byId("which-game").replaceChildren(make("b", {}, `Game ${number.toLocaleString()} of ${count.toLocaleString()}`), make("small", {}, name));
  byId("all-games").href = list;
  const sides = ["previous", "next"];
  for (const side of sides) byId(`${side}-game`).removeAttribute("href");
  for (const link of byId("source").querySelectorAll("a")) link.hidden = count === 1;
  const neighbours = await api.get(`files/${file}/neighbours`, { ...filter, number });
  for (const side of sides.filter((each) => neighbours[each])) {
    byId(`${side}-game`).href = address({ game: neighbours[side], frame: 0, ...filter });
  }
}
