"""The Hessian at a point, and the loss along any direction from it."""

import landscape as ls

ls.stage("/saddles")
