"""The errors that are shown as a sentence, without a traceback."""

from .escapes import escaped


class _Sentence(Exception):
    def __str__(self) -> str:
        """It may quote a column's name, a label or a file's name."""
        return escaped(super().__str__())


class InputError(_Sentence):
    """A mistake in the data or the config. The message gives the cause and the fix (exit 2)."""


class RunFailed(_Sentence):
    """A run ended on something other than a mistake in its input (exit 1)."""
