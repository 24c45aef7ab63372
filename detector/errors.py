"""The one error type for what a user can fix."""


class DetectorError(Exception):
    """A problem with the input or the setup. The message names the place and the cause."""
