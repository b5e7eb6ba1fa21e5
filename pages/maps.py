"""Maps of where each start or rate ends."""

import landscape as ls

ls.stage("/maps")
