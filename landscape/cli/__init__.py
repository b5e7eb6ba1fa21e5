"""The `landscape` command."""

from landscape.cli.commands import main

__all__ = ["main"]
