"""Lists the reader's limits and choices, for pages that must start without importing Arrow."""

from typing import Literal

from landscape.text.messages import tr, tr_as

MOST_BYTES = 5_000_000
MOST_ROWS = 20_000
MOST_COLUMNS = 200
MOST_CLASSES = 20
TASKS = {"auto": tr("Auto"), "classification": tr("Classes"), "regression": tr("A number")}
DECIMALS = {"auto": tr("Auto"), ".": tr_as("decimal mark", "Point"), ",": tr("Comma")}

Task = Literal["auto", "classification", "regression"]
Decimal = Literal["auto", ".", ","]
