"""The errors that are shown as a sentence, without a traceback."""


class InputError(Exception):
    """A mistake in the data or the config. The message gives the cause and the fix (exit 2)."""


class RunFailed(Exception):
    """A run ended on something other than a mistake in its input (exit 1)."""
