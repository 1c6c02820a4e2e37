"""Turn the failures of any command into a message and an exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from nnsim.core.errors import InputError, placed
from nnsim.core.messages import tr

BAD_INPUT, DIVERGED, INTERRUPTED = 2, 1, 130


@contextmanager
def handle_failures() -> Iterator[None]:
    """Apply this inside click's own handler, which exits with 1, the status of divergence, on Ctrl-C and EPIPE."""
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except InputError as error:
        _print_error(error)
        sys.exit(BAD_INPUT)
    except OSError as error:
        # Readers and writers of files raise InputError, so an OSError without a filename is from a standard stream.
        cause = error.strerror or error
        _print_error(
            placed(error.filename, cause) if error.filename else tr("Cannot write the output: {cause}", cause=cause)
        )
        sys.exit(BAD_INPUT)


def _print_error(message: object) -> None:
    with suppress(OSError):
        click.echo(f"nnsim: {message}", err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # the interpreter's final flush would fail too, print the exception and exit with 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
