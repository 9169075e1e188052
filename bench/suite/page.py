"""Puts the tables into a Markdown page, each between <!-- NAME --> and <!-- end -->."""

import re
from pathlib import Path

BLOCK = re.compile(r"<!-- (\w+) -->\n(.*?)<!-- end -->", re.DOTALL)


def label(row: str) -> str:
    return row.split("|")[1]


def with_earlier_rows(table: str, earlier: str) -> str:
    """Some tables draw on several parts. The rows of a part that was not run again stay."""
    rows, earlier_rows = table.splitlines(), earlier.splitlines()
    if not table.startswith("|") or rows[:1] != earlier_rows[:1]:
        return table
    measured = {label(row): row for row in rows}
    if not measured.keys() < set(map(label, earlier_rows)):
        return table
    return "\n".join(measured.get(label(row), row) for row in earlier_rows)


def update_page(page: Path, tables: dict[str, str]) -> None:
    def replace(block: re.Match[str]) -> str:
        name = block[1]
        if name not in tables:
            return block[0]
        return f"<!-- {name} -->\n{with_earlier_rows(tables[name], block[2])}\n<!-- end -->"

    page.write_text(BLOCK.sub(replace, page.read_text(encoding="utf-8")), encoding="utf-8")
