"""The eigenvalues of a network's Hessian."""

import landscape as ls

ls.stage("/curvature")
