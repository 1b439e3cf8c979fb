"""Lists and tables for a terminal, or for a spreadsheet."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def abridged(lines: Sequence[str], maximum: int) -> list[str]:
    return [*lines[:maximum], f"and {len(lines) - maximum} more"] if len(lines) > maximum else list(lines)


def one_line(words: str, width: int) -> str:
    """Text on one line of at most this width."""
    line = " ".join(words.split())
    return line if len(line) <= width else f"{line[: width - 3]}..."


def text(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[" ".join(str(cell).split()) for cell in row] for row in (head, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in cells)


def _not_a_formula(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


def sheet(head: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """The table as CSV."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(head)
    writer.writerows(map(_not_a_formula, row) for row in rows)
    content = buffer.getvalue()
    if content.isascii():
        return content
    return f"\ufeff{content}"  # Excel reads UTF-8 only behind a byte order mark.
