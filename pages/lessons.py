"""The lessons: slides that lead through the course."""

import landscape as ls

ls.stage("/lessons")
