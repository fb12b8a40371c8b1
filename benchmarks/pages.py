"""Puts a benchmark's results into its page of the docs."""

from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def rewrite(page: Path, name: str, text: str) -> None:
    """Replace what lies between the page's markers for `name`."""
    start, end = f"<!-- {name}:start -->", f"<!-- {name}:end -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise SystemExit(f"{page} needs the markers {start} and {end}")
    page.write_text(f"{before}{start}\n\n{text}\n\n{end}{after}", encoding="utf-8")
