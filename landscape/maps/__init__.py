"""Thousands of runs at once: over starts, over rates, and out of a saddle."""
