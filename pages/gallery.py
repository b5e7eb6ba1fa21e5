"""The gallery: every lesson, example and experiment, with a search."""

import landscape as ls

ls.stage("/gallery")
