"""Scenes and lectures as files that work without the app."""
