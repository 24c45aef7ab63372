"""The commands: parse, call, print. Heavy imports wait until a command needs them."""

import click

from detector import __version__
from detector.cli.evaluate import evaluate
from detector.cli.explain import explain
from detector.cli.predict import predict
from detector.cli.prepare import prepare
from detector.cli.submit import submit
from detector.cli.train import train

COMMANDS = [predict, explain, evaluate, prepare, train, submit]


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Say which of two texts a person wrote, and which a language model.

    \b
    Example:
      detector explain first.txt second.txt
    """
