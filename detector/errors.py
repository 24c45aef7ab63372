"""The one error type for what a user can fix, and the parts of its messages."""

import json


class DetectorError(Exception):
    """A problem with the input or the setup. The message names the place and the cause."""


def excerpt(value: object) -> str:
    """A value as JSON, escaped and short enough for a message."""
    text = json.dumps(value)
    return text if len(text) <= 80 else text[:77] + "..."


def describe(error: Exception) -> str:
    """An exception's cause in one line."""
    if hasattr(error, "errors") and callable(error.errors):  # pydantic's, which is slow to import
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
    return getattr(error, "strerror", None) or str(error).strip().partition("\n")[0] or type(error).__name__
