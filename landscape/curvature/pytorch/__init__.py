"""Curvature of a PyTorch model. Only `from_torch` imports this, since PyTorch is optional."""
