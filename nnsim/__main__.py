"""The program's entry. The commands take their words on import, so the language is read before they are."""

import os
import signal
import sys


def main() -> None:
    try:
        _read_language()
        from nnsim import cli
    except KeyboardInterrupt:  # importing takes long enough for a Ctrl-C
        sys.exit(128 + signal.SIGINT)
    cli.main()


def _read_language() -> None:
    from argparse import ArgumentParser

    from nnsim.core.language import LANGUAGES, VARIABLE

    parser = ArgumentParser("nnsim", add_help=False, allow_abbrev=False)
    parser.add_argument("--language", choices=LANGUAGES)
    early, sys.argv[1:] = parser.parse_known_args()
    if early.language:
        os.environ[VARIABLE] = early.language


if __name__ == "__main__":
    main()
