// Small helpers for the document. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function draw(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** The server's drawing as an element. */
export const parseDrawing = (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;

export function setParagraphs(element, texts) {
  element.replaceChildren(...texts.map((text) => make("p", {}, text)));
}

/** Offer [value, label] pairs, and select the first of `wanted` that is among them. */
export function setOptions(select, pairs, ...wanted) {
  select.replaceChildren(...pairs.map(([value, label]) => make("option", { value }, String(label))));
  const values = pairs.map(([value]) => String(value));
  select.value = wanted.map(String).find((value) => values.includes(value)) ?? values[0];
}

export function showError(message) {
  byId("error").textContent = message;
  byId("error").hidden = !message;
}

/** An event handler that shows its error on the page. */
export const reporting = (work) => async (event) => {
  showError("");
  try {
    await work(event);
  } catch (error) {
    if (error.name !== "AbortError") showError(error.message);
  }
};

/** A page's address, from the fields that have a value. */
export function address(fields) {
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined))}`;
}

export function showScreen(name, title) {
  for (const screen of ["menu", "file", "game"]) byId(screen).hidden = screen !== name;
  window.onscroll = null;
  scrollTo(0, 0);
  byId("new-game").hidden = name === "menu";
  byId("title").textContent = document.title = title;
}
