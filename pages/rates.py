"""Experiments on learning rates and their schedules."""

import landscape as ls

ls.stage("/rates")
