"""Self-contained HTML pages. Templates escape what they are given, and forbid scripts and requests."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from detector import __version__
from detector.files import write_whole


def write_page(path: Path, template: str, **values: Any) -> None:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    write_whole(path, templates.get_template(template).render(version=__version__, **values))
