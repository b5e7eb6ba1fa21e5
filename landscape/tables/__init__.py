"""Reads a CSV, TSV or Excel file as a data set. Start at `reading.py`."""
