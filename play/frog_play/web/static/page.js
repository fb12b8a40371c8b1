// Joins the screens. The address names the game or the file, so Back and a reload come back to it.

import "./taps.js";
import * as api from "./api.js";
import { address, byId, reporting, showScreen } from "./dom.js";
import { showFile, showSource } from "./file.js";
import { Menu } from "./menu.js";
import { Room } from "./room.js";
import { offerUnfinished, remember, withdrawUnfinished } from "./unfinished.js";

const room = new Room();
let menu = null;

function leaveScreen() {
  api.abortAll();
  room.leave();
  withdrawUnfinished();
}

function showMenu() {
  showScreen("menu", "Frog games");
  return offerUnfinished(menu);
}

function go(place) {
  history.pushState(null, "", place);
  return followAddress();
}

async function followAddress() {
  const { game, frame, seat, review, file, lost_by, damaged } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const filter = { lost_by, damaged };
  leaveScreen();
  try {
    if (file) return await showFile(file, filter);
    if (!game) return await showMenu();
    const view = await api.get(`games/${encodeURIComponent(game)}`, { frame, seat });
    remember(view);
    await Promise.all([room.enter(view, filter), view.source && showSource(view.source, filter)]);
    if (review && room.view?.id === view.id) await room.openReview(review);
  } catch (error) {
    if (error.name !== "AbortError") reporting(showMenu)();
    throw error;
  }
}

async function start(request) {
  Object.assign(byId("start"), { disabled: true, textContent: "Getting the game ready…" });
  byId("again").disabled = true;
  const view = await api.post("games", request).finally(() => {
    Object.assign(byId("start"), { disabled: false, textContent: "Start" });
    byId("again").disabled = false;
  });
  leaveScreen();
  history.pushState(null, "", address({ game: view.id }));
  remember(view);
  await room.enter(view);
  if (view.open && room.view?.id === view.id) room.run();
}

async function openFile(file) {
  if (file.size > menu.maxUpload) throw new Error(`The page opens files of up to ${menu.maxUpload / 2 ** 20} MiB. Use frog replay.`);
  const { id, count } = await api.upload(file).finally(() => (byId("record-file").value = "")); // so it can be opened again
  await go(address(count === 1 ? { game: `${id}.1`, frame: 0 } : { file: id }));
}

byId("setup").onsubmit = reporting((event) => {
  event.preventDefault();
  return start(menu.request);
});
byId("again").onclick = reporting(() => start(room.view.again));
byId("new-game").onclick = reporting(() => go(location.pathname));
byId("open-record").onclick = () => byId("record-file").click();
byId("record-file").onchange = reporting(({ target }) => target.files[0] && openFile(target.files[0]));
history.scrollRestoration = "manual"; // the browser would try before the screen is back

await reporting(async () => {
  menu = new Menu(await api.get("menu"));
  addEventListener("popstate", reporting(followAddress));
  await followAddress();
})();
