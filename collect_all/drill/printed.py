"""What a reader of a report sees. Lock 2's reader is on trial here, so python-docx reads the file instead."""

from dataclasses import dataclass
from io import BytesIO

import docx


@dataclass(frozen=True)
class Printed:
    paragraphs: list[str]
    rows: dict[str, list[str]]  # of the tables, by first cell
    links: list[str]

    def shows(self, words: str) -> bool:
        wanted = "".join(words.split())
        return any(wanted in "".join(text.split()) for text in (*self.paragraphs, *self.links))

    def row_of(self, name: str) -> list[str]:
        """The first cell may carry a symbol or a mark after the name."""
        return next((cells for first, cells in self.rows.items() if first.startswith(name)), [])


def printed(data: bytes) -> Printed:
    document = docx.Document(BytesIO(data))
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    return Printed(
        paragraphs=[paragraph.text for paragraph in document.paragraphs],
        rows={cells[0]: cells[1:] for cells in rows},
        links=[each.target_ref for each in document.part.rels.values() if each.is_external],
    )
