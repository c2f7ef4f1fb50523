"""The two ways in which a command fails. `main` prints them without a traceback."""

EXIT_FINDING = 1
EXIT_USAGE = 2


class UsageError(Exception):
    """The command was called wrongly, as with a target that does not exist. The exit code is 2."""


class CommandError(Exception):
    """The command ran and found a problem, such as a stale file. The exit code is 1."""
