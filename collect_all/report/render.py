"""An edition as a Word file: one paragraph or table for each block, and nothing of its own."""

from datetime import UTC, datetime, time
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm

from collect_all.facts.edition import Chart, Edition, Span, Table
from collect_all.report.house import house_document, merge_styles
from collect_all.report.look import MARGIN_CM, PAGE_CM
from collect_all.report.word_styles import install_styles
from collect_all.report.word_table import add_table
from collect_all.report.word_text import add_field, write
from collect_all.workspace.day import Day

_TEMPLATE_LEFTOVERS = ("stylesWithEffects", "thumbnail", "customXml", "extended-properties")
_LONGEST_PROPERTY = 255
# Without a mode, Word opens the file as a Word 2007 document.
_SETTINGS = (
    f'<w:settings {nsdecls("w")}><w:characterSpacingControl w:val="compressPunctuation"/><w:compat>'
    '<w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/>'
    '</w:compat><w:themeFontLang w:val="en-US" w:eastAsia="zh-CN"/></w:settings>'
)


def render(edition: Edition, day: Day) -> bytes:
    """The same stamped edition always gives the same bytes."""
    template = edition.template_object
    document = house_document(day.store.objects.get(template), edition) if template else _blank_document(day)
    _drop_leftovers(document)
    _write_margins(document, edition)
    section = document.sections[0]
    width = (section.page_width or Cm(PAGE_CM[0])) - (section.left_margin or 0) - (section.right_margin or 0)
    _set_properties(document, edition, day)
    for block in edition.blocks:
        if isinstance(block, Table):
            add_table(document, block, width)
        elif isinstance(block, Chart):
            _add_chart(document, block, day.store.objects.get(block.image_object), width)
        else:
            write(document.add_paragraph(), block.role, *block.spans)
    # The closing line alone would make a last page of nothing.
    document.paragraphs[-2].paragraph_format.keep_with_next = True
    if template:
        merge_styles(document, day.desk.report)
    return _saved(document)


def _drop_leftovers(document: Document) -> None:
    for relationships in (document.part.rels, document.part.package.rels):
        for key, relationship in list(relationships.items()):
            if relationship.reltype.endswith(_TEMPLATE_LEFTOVERS):
                del relationships[key]


def _blank_document(day: Day) -> Document:
    document = docx.Document()
    document.settings.element[:] = list(parse_xml(_SETTINGS))
    install_styles(document, day.desk.report)
    section = document.sections[0]
    section.page_width, section.page_height = map(Cm, PAGE_CM)
    section.left_margin = section.right_margin = section.bottom_margin = Cm(MARGIN_CM)
    section.top_margin = Cm(MARGIN_CM + 0.2)
    section.header_distance = section.footer_distance = Cm(1.1)
    return document


def _write_margins(document: Document, edition: Edition) -> None:
    """The edition has no text for one that the house supplies."""
    section = document.sections[0]
    if edition.header:
        write(section.header.paragraphs[0], "header", Span(text=edition.header))
    if edition.footer:
        footer = section.footer.paragraphs[0]
        write(footer, "footer", Span(text=f"{edition.footer}    "))
        add_field(footer, "PAGE")
        footer.add_run(" / ")
        add_field(footer, "NUMPAGES")


def _set_properties(document: Document, edition: Edition, day: Day) -> None:
    report, properties = day.desk.report, document.core_properties
    properties.identifier = edition.date.isoformat()
    properties.title = edition.title[:_LONGEST_PROPERTY]
    properties.author = (report.analyst or report.organisation or "")[:_LONGEST_PROPERTY]
    properties.comments = properties.last_modified_by = ""
    properties.language = edition.language
    properties.revision = edition.revision
    properties.created = properties.modified = datetime.combine(edition.date, time(), UTC)


def _add_chart(document: Document, chart: Chart, png: bytes, width: int) -> None:
    paragraph = document.add_paragraph()
    write(paragraph, "chart")
    picture = paragraph.add_run().add_picture(BytesIO(png), width=width)
    picture._inline.docPr.set("descr", chart.description)
    for side in "TBLR":  # LibreOffice pads a picture that names no distance, which pushes it into the margin
        picture._inline.set(f"dist{side}", "0")


def _saved(document: Document) -> bytes:
    """python-docx dates each member of the archive with the current time, so they are packed again without."""
    dated, undated = BytesIO(), BytesIO()
    document.save(dated)
    with ZipFile(dated) as source, ZipFile(undated, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return undated.getvalue()
