"""Optimizers train a small network."""

import landscape as ls

ls.stage("/train")
