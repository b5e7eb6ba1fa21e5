"""The exercises: races with a goal to reach."""

import landscape as ls

ls.stage("/exercises")
