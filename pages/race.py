"""Optimizers race across a surface."""

import landscape as ls

ls.stage("/")
