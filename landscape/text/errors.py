"""The one exception that bad input raises."""


class InputError(ValueError):
    """Input that Landscape cannot use. The message names the cause."""
