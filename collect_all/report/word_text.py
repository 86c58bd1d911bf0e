"""Spans as Word runs. Text always goes in as an element's text, never as markup."""

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from collect_all.facts.edition import Span
from collect_all.report.word_styles import LOOKS


def write(paragraph: Paragraph, look: str, *spans: Span) -> None:
    # Styles are set by id, because python-docx searches all styles for each name.
    paragraph._p.style = LOOKS[look].id
    for span in spans:
        run = paragraph.add_run(span.text)._r
        if span.url:
            run.style = "Hyperlink"
            address = paragraph.part.relate_to(span.url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            link = OxmlElement("w:hyperlink", {qn("r:id"): address})
            link.append(run)
            paragraph._p.append(link)
        elif span.tone != "plain":
            run.style = span.tone.title()


def add_field(paragraph: Paragraph, instruction: str) -> None:
    field = OxmlElement("w:fldSimple", {qn("w:instr"): instruction})
    field.append(paragraph.add_run("1")._r)
    paragraph._p.append(field)
