"""A kick along a negative eigenvector, against a random one."""

import landscape as ls

ls.stage("/escape")
