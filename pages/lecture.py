"""My lecture: the slides that the visitor has collected."""

import landscape as ls

ls.stage("/lecture")
