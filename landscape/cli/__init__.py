"""The `landscape` command."""

import sys


def main() -> None:
    try:
        # Importing takes a second or two, in which Ctrl+C is as likely as later.
        from landscape.cli import commands

        commands.main()
    except KeyboardInterrupt:
        sys.exit(130)
