"""The sandbox's own failures, as opposed to those of the code inside it."""


class SandboxError(Exception):
    """The sandbox did not work, so nothing is known about the code that it was to run."""


class NoRoom(SandboxError):
    """The disk of the scratch folders is too full. Trying again is of no use until it has been cleared."""
