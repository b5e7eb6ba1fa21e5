"""Typed formulas: read into a tree, printed, and evaluated in JAX. Nothing is ever eval-ed."""
