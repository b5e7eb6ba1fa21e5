"""Losses of two parameters: their critical points, and races across them."""
