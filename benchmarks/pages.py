"""Puts a benchmark's results into its page of the docs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parents[1] / "docs"


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))


def save_chart(figure: Any, file: Path, **metadata: str | None) -> None:
    """With fixed ids and no date, so that the same figures give the same file."""
    import matplotlib

    file.parent.mkdir(exist_ok=True)
    with matplotlib.rc_context({"svg.hashsalt": file.stem}):
        figure.savefig(file, metadata={"Date": None} | metadata)


def rewrite(page: Path, name: str, text: str) -> None:
    """Replace what lies between the page's markers for `name`."""
    start, end = f"<!-- {name}:start -->", f"<!-- {name}:end -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise SystemExit(f"{page} needs the markers {start} and {end}")
    page.write_text(f"{before}{start}\n\n{text}\n\n{end}{after}", encoding="utf-8")
