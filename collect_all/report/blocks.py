"""Short ways to write an edition's paragraphs."""

from collect_all.facts.edition import Paragraph, Role, Span


def paragraph(role: Role, *pieces: str | Span, batch: str | None = None, item: str | None = None) -> Paragraph:
    spans = [Span(text=piece) if isinstance(piece, str) else piece for piece in pieces]
    return Paragraph(role=role, spans=[span for span in spans if span.text], batch=batch, item=item)


def strong(text: str) -> Span:
    return Span(text=text, tone="strong")
