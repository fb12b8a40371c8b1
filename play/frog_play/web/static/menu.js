// The form that chooses a game, a seat and opponents.

import { byId, make, setOptions, setParagraphs } from "./dom.js";
import { withProgress } from "./progress.js";

const [WATCH, PERSON] = ["watch", "you"];
const ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];

export class Menu {
  #setups;
  #setup;
  #chosen = new Map(); // each seat's agent and name, where the person has given one

  constructor({ setups, first, max_upload }) {
    this.maxUpload = max_upload;
    this.#setups = setups;
    const opening = setups.find((setup) => setup.key === first);
    const titles = new Map(setups.map((setup) => [setup.game, setup.title]));
    byId("games").replaceChildren(
      ...[...titles].map(([value, title]) =>
        make(
          "label",
          {},
          make("img", { src: `/api/pictures/${value}`, alt: "" }),
          make("input", { type: "radio", name: "game", value, checked: value === opening.game }),
          ` ${title}`,
        ),
      ),
    );
    // The first picture of a game waits for its rules to compile.
    withProgress(Promise.allSettled([...byId("games").querySelectorAll("img")].map((picture) => picture.decode())));
    this.#refresh(opening.variant, opening.players);
    byId("setup").onchange = ({ target }) => {
      if (target.closest("#opponents, #names")) this.#chosen.set(target.id, target.value);
      else this.#refresh(byId("variant").value, byId("players").value);
      if (!target.closest("#names")) this.#showNames();
    };
  }

  /** The request that starts the chosen game. */
  get request() {
    const seats = Array.from({ length: this.#setup.players }, (_, seat) => byId(`agent-${seat}`)?.value ?? PERSON);
    return { setup: this.#setup.key, seats, names: [...byId("names").querySelectorAll("input")].map(({ value }) => value) };
  }

  variantOf(key) {
    return this.#setups.find((setup) => setup.key === key).variant;
  }

  #refresh(variant, players) {
    const narrow = (setups, field, wanted) => {
      const values = [...new Set(setups.map((setup) => setup[field]))];
      setOptions(byId(field), values.map((value) => [value, value]), wanted);
      return setups.filter((setup) => String(setup[field]) === byId(field).value);
    };
    const ofGame = this.#setups.filter((setup) => setup.game === byId("setup").elements.game.value);
    const [setup] = narrow(narrow(ofGame, "variant", variant), "players", players);
    const seats = ORDINALS.slice(0, setup.players).map((ordinal, seat) => [seat, `${seat}: moves ${ordinal}`]);
    setOptions(byId("seat"), [...seats, [WATCH, "None: watch"]], byId("seat").value);
    const others = seats.filter(([seat]) => String(seat) !== byId("seat").value);
    byId("opponents").replaceChildren(...others.map(([seat]) => this.#agentField(setup, seat)));
    setParagraphs(byId("menu-rules"), setup.rules);
    this.#setup = setup;
  }

  #agentField(setup, seat) {
    const select = make("select", { id: `agent-${seat}` });
    const people = byId("seat").value === WATCH ? [] : [[PERSON, "A person, on this screen"]];
    setOptions(select, [...Object.entries(setup.agents), ...people], this.#chosen.get(select.id), setup.default);
    return make("label", {}, `In seat ${seat}`, select);
  }

  /** People who share the screen may give their names. */
  #showNames() {
    const people = this.request.seats.flatMap((agent, seat) => (agent === PERSON ? [seat] : []));
    const fields = people.map((seat) => {
      const input = make("input", { id: `name-${seat}`, type: "text", maxLength: 24, placeholder: `Player ${seat}` });
      input.value = this.#chosen.get(input.id) ?? "";
      return make("label", {}, `Name in seat ${seat}`, input);
    });
    byId("names").replaceChildren(...(people.length > 1 ? fields : []));
  }
}
