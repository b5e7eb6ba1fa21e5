"""The course, one step at a time."""

from landscape.ui import lessons

lessons.show()
