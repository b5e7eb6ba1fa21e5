"""Scenes: everything that decides a picture, validated, and written as a link."""
