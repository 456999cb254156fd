"""Write CSV whose text a spreadsheet takes for neither a formula, a number nor a date."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from kernelgate_bot.web.ansi import plain

# Where the list separator is a semicolon, a cell also starts after each one.
_CONVERTED = re.compile(r"""^(?=[^\w#]|\d|(?:true|false)$)|(?<=;)(?=[ "]*[=+@-])""", re.IGNORECASE)


def as_text(text: str) -> str:
    return _CONVERTED.sub("'", " ".join(plain(text).split()))


def as_csv(rows: Iterable[Sequence[str | int]]) -> bytes:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return out.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a BOM.
