"""Experiments on the scale of inputs and first weights."""

import landscape as ls

ls.stage("/init")
