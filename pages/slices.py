"""Slices through a network's loss."""

import landscape as ls

ls.stage("/slices")
