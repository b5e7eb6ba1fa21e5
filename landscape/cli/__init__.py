"""The `landscape` command."""

from landscape.cli.interrupt import quiet_ctrl_c


def main() -> None:
    with quiet_ctrl_c():
        # Importing takes a second or two, in which Ctrl+C is as likely as later.
        from landscape.cli import commands

        commands.main()
