"""A payload's numbers as CSV."""

import csv
import io

from landscape.text.errors import InputError
from landscape.text.messages import tr
from landscape.views.payload import Payload


def table(payload: Payload) -> bytes:
    if not (rows := list(payload.rows())):
        raise InputError(tr("the page shows no result to put in a table"))
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    writer.writerows({k: v for k, v in row.items() if v == v} for row in rows)
    # The mark tells a spreadsheet that Greek letters are coming.
    return text.getvalue().encode("utf-8-sig")
