"""Prints figures as Markdown."""

from collections.abc import Iterable, Sequence


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints a table whose first column names the row, and whose others hold figures."""
    alignment = ["---", *("---:" for _ in header[1:])]
    print(f"\n## {title}\n")
    for row in (header, alignment, *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def note(text: str) -> None:
    """Prints a paragraph."""
    print(f"\n{text}", flush=True)


def duration(seconds: float) -> str:
    """A time, in the unit that suits it."""
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def memory(size: int) -> str:
    """A number of bytes, in MiB."""
    return f"{size / 2**20:.0f} MiB"


def ratio(numerator: float, denominator: float, digits: int = 1) -> str:
    """How many times the one holds the other."""
    return f"{numerator / denominator:.{digits}f}x"
