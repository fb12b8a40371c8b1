"""Makes a user's text safe to show."""


def printable(text: str, limit: int | None = None) -> str:
    """`text` with control characters written as escapes. Past `limit` characters, it loses its middle."""
    safe = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    if limit is None or len(safe) <= limit:
        return safe
    head = limit // 2
    return f"{safe[:head]}…{safe[len(safe) - (limit - head - 1) :]}"
