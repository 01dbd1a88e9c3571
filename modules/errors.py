"""The error that users can put right themselves."""


class InputError(Exception):
    """A mistake in the data or the config. The message gives the cause and the fix (exit 2)."""
