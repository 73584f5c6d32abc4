"""The errors that a user can act on."""


class KeymatchError(Exception):
    """A fault whose one-line message names the cause."""

    exit_code = 1


class UsageError(KeymatchError, ValueError):
    """An option is unknown, or its value is not allowed."""

    exit_code = 2


class InputError(KeymatchError, ValueError):
    """The input is missing or cannot be used."""

    exit_code = 3


class OutputError(KeymatchError):
    """The output folder cannot take the result."""

    exit_code = 4


class StoreError(KeymatchError):
    """The store is damaged, is in a newer format, or is no store."""

    exit_code = 5


class DamageError(KeymatchError):
    """A temporary or cached file is damaged or gone. Running again makes it anew."""


class BusyError(KeymatchError):
    """Another run is at work on the store. Trying again later will do."""

    exit_code = 75


class RejectsWarning(UserWarning):
    """Some records were not used. The table `rejects` says which, and why."""
