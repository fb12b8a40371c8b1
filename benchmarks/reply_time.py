"""How soon the default opponent's reply shows in `frog serve`, from a click in Chromium to the next paint.

The list of moves shows a reply as it arrives. The board shows it once the person's own move has come to rest.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys

from playwright.sync_api import Page, sync_playwright

import frog_envs

TARGET_MS = 300
FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
STOPWATCH = """() => {
    window.times = { list: [], board: [] };
    const [game, log] = ["game", "log"].map((id) => document.getElementById(id));
    let clicked, reply, waiting = [];
    document.addEventListener("click", (event) => {
        // The person's own move is the next entry, unless it is `keep`, which gets none.
        [clicked, reply] = [event.timeStamp, log.children.length + (event.target.value === "keep" ? 0 : 1)];
        waiting = event.target.closest("#board, #choices") ? ["list", "board"] : [];
    }, true);
    new MutationObserver(() => {
        const shown = { list: log.children.length > reply, board: Number(game.dataset.frame) >= reply };
        for (const place of waiting.filter((place) => shown[place])) {
            requestAnimationFrame(() => times[place].push(performance.now() - clicked));
        }
        waiting = waiting.filter((place) => !shown[place]);
    }).observe(game, { subtree: true, childList: true, attributes: true });
}"""


def measure(page: Page, address: str, game: str, replies: int) -> dict[str, object]:
    page.goto(address)
    page.check(f"[value={game}]")
    opponent = page.input_value("#agent-1")
    page.evaluate(STOPWATCH)
    page.click("#start")
    while page.evaluate("times.board.length") < replies:
        page.wait_for_selector("#game[aria-busy=false]")
        page.locator(".legal, #choices button, #rematch:visible, #again:visible:enabled").first.click()
    figures: dict[str, object] = {"game": game, "opponent": opponent, "replies": replies}
    for place, times in page.evaluate("times").items():
        figures[f"{place}_median_ms"] = round(statistics.median(times))
        figures[f"{place}_worst_ms"] = round(max(times))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replies", type=int, default=40, help="for each game (default: %(default)s)")
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="the browser's program")
    args = parser.parse_args()
    if args.chromium is None:
        parser.error("chromium is not on PATH; give --chromium")
    command = [sys.executable, "-m", "frog_train", "serve", "--port", "0", "--seed", "0"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            page = playwright.chromium.launch(executable_path=args.chromium, args=FLAGS.split()).new_page()
            page.set_default_timeout(300_000)
            for game in frog_envs.GAMES:
                print(json.dumps(measure(page, address, game, args.replies) | {"target_ms": TARGET_MS}))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
