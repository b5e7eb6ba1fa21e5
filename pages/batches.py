"""Experiments on the size and the order of batches."""

import landscape as ls

ls.stage("/batches")
