// While a reply is slow to come, shows what the server says that it is working on.

import { byId } from "./dom.js";

const POLL_MS = 400;

let awaited = 0; // the replies that have not come
let watching = false;

export async function withProgress(reply) {
  awaited += 1;
  if (!watching) watch();
  try {
    return await reply;
  } finally {
    awaited -= 1;
    if (!awaited) show(null);
  }
}

async function watch() {
  watching = true;
  do {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const work = awaited ? await newestWork() : null;
    show(awaited ? work : null);
  } while (awaited);
  watching = false;
}

/** A failure is left for the awaited request to report. */
const newestWork = () =>
  fetch("/api/progress")
    .then(async (response) => (await response.json()).work.at(-1))
    .catch(() => null);

function show(work) {
  byId("progress").hidden = !work;
  if (!work) return;
  const [what, percent, bar] = byId("progress").children;
  if (what.textContent !== work.what) what.textContent = work.what;
  percent.textContent = `${Math.floor(100 * work.done)}%`;
  bar.value = work.done;
}
