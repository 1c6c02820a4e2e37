"""Merge the program's present texts into the Chinese catalogue, compile it, and list what is left to translate."""

import ast
import csv
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from nnsim.control.settings import Control
from nnsim.core.messages import EXAMPLE, LOCALES, VALUE
from nnsim.core.settings import Choice, Several
from nnsim.data.features import Features
from nnsim.data.generators import Generator
from nnsim.io.examples import FOLDER, examples, paragraphs
from nnsim.rules.state import STOPS
from nnsim.training.run import UNFINISHED
from nnsim.training.settings import declarations

PACKAGE = Path(__file__).resolve().parent.parent / "nnsim"
PO = LOCALES / "zh" / "LC_MESSAGES" / "nnsim.po"
MO = PO.with_suffix(".mo")


def templates() -> Iterator[Message]:
    for path in sorted(PACKAGE.rglob("*.py")):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr"]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            texts = tuple(each.value for each in call.args if isinstance(each, ast.Constant))
            if len(texts) < len(call.args):
                raise ValueError(f"{path}:{call.lineno}: tr takes literals, or its text cannot be found.")
            yield Message(texts if len(texts) > 1 else texts[0])


def values() -> Iterator[str]:
    for key, setting in (declarations() | Control.declared() | Features.declared() | Generator.declared()).items():
        domain = setting.domain.each if isinstance(setting.domain, Several) else setting.domain
        if isinstance(domain, Choice) and key not in ("kind", "rule"):  # those have titles
            yield from domain.options
    yield from filter(None, STOPS + UNFINISHED)


def texts_of_examples() -> Iterator[str]:
    yield from tomllib.loads((FOLDER / "index.toml").read_text("utf-8"))
    for example in examples().values():
        description = tomllib.loads(example.path.read_text("utf-8"))
        yield from (description["title"], *paragraphs(description["lesson"]))
    for path in sorted(FOLDER.glob("*.csv")):
        header = next(csv.reader(line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")))
        yield from (name for name in header if re.fullmatch("[a-z ]{3,}", name))


def read() -> Catalog:
    with PO.open("rb") as file:
        return read_po(file, abort_invalid=True)


def merged() -> Catalog:
    """An edited text keeps its old translation, marked fuzzy, and one that is gone is dropped."""
    catalogue, template = read(), Catalog()
    for message in templates():
        template[message.id] = message
    for context, texts in (VALUE, values()), (EXAMPLE, texts_of_examples()):
        for text in texts:
            template.add(text, context=context)
    catalogue.update(template, update_creation_date=False)
    catalogue.obsolete.clear()
    for message in catalogue:
        message.flags.discard("python-format")  # Babel takes "4% and" for one
    return catalogue


def forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return [text] if isinstance(text, str) else list(text or [""])


def untranslated(catalogue: Catalog) -> list[str]:
    return [forms(each.id)[0] for each in catalogue if each.id and (each.fuzzy or not all(forms(each.string)))]


def main() -> None:
    catalogue = merged()
    with PO.open("wb") as source, MO.open("wb") as compiled:
        write_po(source, catalogue, width=0, no_location=True)
        write_mo(compiled, catalogue)
    if left := untranslated(catalogue):
        sys.exit(
            "\n".join([*left, f"\nTranslate these {len(left)} in {PO}, take off any fuzzy mark, and run this again."])
        )


if __name__ == "__main__":
    main()
