"""Scenes that the visitor has collected, in order."""

from landscape.ui import lecture

lecture.show()
