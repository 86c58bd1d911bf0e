"""The journal as a file for a spreadsheet or a data frame."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict, astuple, fields

from collect_all.base.text import one_line
from collect_all.review.journal import Line


def as_csv(lines: Sequence[Line]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_ALL)
    table.writerow(field.name for field in fields(Line))
    table.writerows([_inert(cell) for cell in astuple(line)] for line in lines)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel reads Chinese as GBK


def _inert(cell: object) -> str:
    text = "" if cell is None else one_line(str(cell))
    return f"'{text}" if text.startswith(tuple("=+-@＝＋－＠")) else text


def as_parquet(lines: Sequence[Line]) -> bytes:
    import pyarrow as pa
    from pyarrow import parquet

    typed = {"date": pa.date32(), "record": pa.int64(), "at": pa.timestamp("ms", "UTC")}
    schema = pa.schema([(field.name, typed.get(field.name, pa.string())) for field in fields(Line)])
    file = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist([asdict(line) for line in lines], schema), file)
    return file.getvalue()


WRITERS = {".csv": as_csv, ".parquet": as_parquet}
