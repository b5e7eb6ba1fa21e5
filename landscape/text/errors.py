"""The one exception that bad input raises."""


class InputError(ValueError):
    """Input that Landscape cannot use. The message names the cause."""

    @property
    def message(self) -> str:
        """Returns the text as it was raised, which unlike `str(error)` can still be translated."""
        return self.args[0]
