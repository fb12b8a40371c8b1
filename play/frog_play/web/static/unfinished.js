// Offers the games that this browser began and left, while the server still holds them.

import * as api from "./api.js";
import { address, byId, make, parseDrawing } from "./dom.js";

const KEY = "unfinished";
const AGES = ["The latest", "The one before", "The oldest"];

// A browser may refuse storage, which loses only these offers.
function stored(ids = null) {
  try {
    if (ids) localStorage.setItem(KEY, ids.slice(0, AGES.length).join(" "));
    return (localStorage.getItem(KEY) ?? "").split(" ").filter(Boolean);
  } catch {
    return [];
  }
}

export function remember({ id, open }) {
  if (!open) stored([id, ...stored().filter((other) => other !== id)]);
}

export async function offerUnfinished(menu) {
  const ids = stored();
  const unlessGone = (error) => (error.status === 404 ? null : Promise.reject(error));
  const views = await Promise.all(ids.map((id) => api.get(`games/${id}`).catch(unlessGone)));
  const live = views.filter((view) => view && !view.open);
  stored(stored().filter((id) => !ids.includes(id) || live.some((view) => view.id === id)));
  byId("unfinished").replaceChildren(...live.map((view, age) => link(view, menu.variantOf(view.again.setup), age)));
}

export const withdrawUnfinished = () => byId("unfinished").replaceChildren();

function link({ id, title, names, human, frame, covered, svg }, variant, age) {
  const picture = covered ? make("img", { src: "/static/icon.svg", alt: "" }) : parseDrawing(svg);
  picture.ariaHidden = "true";
  const seats = covered ? names.join(" v ") : `Seat ${human}, against ${names.filter((_, seat) => seat !== human).join(", ")}`;
  const when = `${AGES[age]}: ${variant}, at move ${frame + 1}`;
  const words = make("span", {}, make("b", {}, `Resume ${title}`), make("span", {}, seats), make("small", {}, when));
  return make("a", { className: "button", href: address({ game: id }) }, picture, words);
}
