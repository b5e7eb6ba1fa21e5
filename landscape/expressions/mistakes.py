"""What the reader raises when it will not read a formula."""

from landscape.text.errors import InputError
from landscape.text.messages import tr


class FormulaError(InputError):
    """Names the cause, and marks its place in the text as typed."""

    def __init__(self, typed: str, reason: str, at: int, literally: str | None = None) -> None:
        before = ("…" if at > 16 else "") + typed[max(at - 16, 0) : at]
        after = typed[at : at + 12] + ("…" if len(typed) > at + 12 else "")
        super().__init__(
            tr(
                "{reason} (character {place}: {before}▸{after})",
                reason=reason,
                place=at + 1,
                before=before,
                after=after,
            )
        )
        self.at, self.literally = at, literally
        """Of text with two meanings: the formula respelt to have the one that version 1 took."""


def ambiguous(typed: str, reason: str, at: int, insert: str = "*") -> FormulaError:
    """Returns the error for doubtful text, whose literal reading has `insert` at index `at`."""
    return FormulaError(typed, reason, at, typed[:at] + insert + typed[at:])
