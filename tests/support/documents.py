"""A Word file's text, read without the product's own reader."""

import zipfile

from lxml import etree

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def _body(path):
    with zipfile.ZipFile(path) as package:
        return etree.fromstring(package.read("word/document.xml"))


def _text(element):
    return "".join(piece.text or "" for piece in element.iter(f"{W}t"))


def text_of(path):
    return "\n".join(_text(paragraph) for paragraph in _body(path).iter(f"{W}p"))


def rows_of(path):
    """Each table row's cells, by its first cell."""
    rows = [[_text(cell) for cell in row.iter(f"{W}tc")] for row in _body(path).iter(f"{W}tr")]
    return {row[0]: row[1:] for row in rows}
