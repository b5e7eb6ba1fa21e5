"""Experiments on normalization layers."""

import landscape as ls

ls.stage("/norm")
