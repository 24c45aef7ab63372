"""Tell a person's text from a language model's."""

import logging
from typing import TYPE_CHECKING, Any

from detector.errors import DetectorError

if TYPE_CHECKING:
    from detector.scoring.detector import Detector

__all__ = ["Detector", "DetectorError"]
__version__ = "0.1.0"

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    """The class is imported on first use, so that `detector --help` stays quick."""
    if name != "Detector":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from detector.scoring.detector import Detector

    return Detector
