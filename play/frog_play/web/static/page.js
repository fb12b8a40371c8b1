// Joins the menu and the room. The address holds the game's id, so a reload comes back to it.

import * as api from "./api.js";
import { byId, showError, showScreen } from "./dom.js";
import { Menu } from "./menu.js";
import { Room } from "./room.js";

const room = new Room();
let menu = null;
let recordFile = null;

const reporting = (work) => async (event) => {
  showError("");
  try {
    await work(event);
  } catch (error) {
    showError(error.message);
  }
};

function showMenu() {
  room.leave();
  showScreen("menu", "Frog games");
}

/** `request` is what started the game, if this page did. */
function enter(view, request = null) {
  history.pushState(request, "", `#game=${view.id}`);
  return present(view);
}

function present(view) {
  const { number = 1, count = 1 } = view.source ?? {};
  byId("again").hidden = !history.state;
  byId("record-choice").hidden = count === 1 || recordFile === null;
  byId("record-count").textContent = `Game, of ${count}`;
  Object.assign(byId("record-number"), { max: count, value: number });
  return room.enter(view);
}

async function start(request) {
  Object.assign(byId("start"), { disabled: true, textContent: "Getting the agents ready…" });
  byId("again").disabled = true;
  const view = await api.post("games", request).finally(() => {
    Object.assign(byId("start"), { disabled: false, textContent: "Start" });
    byId("again").disabled = false;
  });
  await enter(view, request);
  if (view.open) room.run();
}

async function openRecord(file, number) {
  const view = await api.upload(file, number);
  recordFile = file;
  await enter(view);
}

async function followAddress() {
  const { game, frame, seat } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  recordFile = null;
  if (!game) return showMenu();
  try {
    await present(await api.get(`games/${encodeURIComponent(game)}`, { frame, seat }));
  } catch (error) {
    showMenu();
    throw error;
  }
}

byId("setup").onsubmit = reporting((event) => {
  event.preventDefault();
  return start(menu.request);
});
byId("again").onclick = reporting(() => start(history.state));
byId("new-game").onclick = reporting(() => {
  history.pushState(null, "", location.pathname);
  showMenu();
});
byId("open-record").onclick = () => byId("record-file").click();
byId("record-file").onchange = reporting(({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that the same file can be opened again
  if (file?.size > menu.maxUpload) throw new Error(`The page opens files of up to ${menu.maxUpload / 2 ** 20} MiB. Use frog replay.`);
  return file && openRecord(file, 1);
});
byId("record-number").onchange = reporting(({ target }) => openRecord(recordFile, target.value || 1));
addEventListener("popstate", reporting(followAddress));

await reporting(async () => {
  menu = new Menu(await api.get("menu"));
  await followAddress();
})();
