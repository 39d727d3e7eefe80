"""The one exception that is meant for users' eyes."""


class Refusal(Exception):
    """A request that cannot be met. The message is one line that names the cause and the fix."""
