"""Tell a person's text from a language model's."""

__version__ = "0.1.0"
