"""One update of one optimizer, worked out with its numbers."""

import landscape as ls

ls.stage("/update")
