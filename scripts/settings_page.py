"""Write docs/settings.md from the declared settings. Run it after changing one."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from nnsim.control.settings import Control
from nnsim.core.settings import Setting, as_text
from nnsim.data.features import Features
from nnsim.data.generators import Generator
from nnsim.io.choosing import Columns
from nnsim.rules import RULES
from nnsim.training.settings import sections

PAGE = Path(__file__).resolve().parent.parent / "docs" / "settings.md"
OPENING = """\
# Settings

A setting has one name, as a key of an [experiment file](files.md#experiments), a Python keyword, and a flag
(`data_seed` is `--data-seed`). The window shows it under the label in brackets. `auto` is
[chosen from the data](networks.md#defaults), and `nnsim inspect` shows the choice.

`scripts/settings_page.py` writes this page from the declarations in the source.
"""


def page() -> str:
    declared = sections()
    of_rules = {key: each for key, each in declared["training"].items() if _rules_with(key)}
    general = {key: each for key, each in declared["training"].items() if key not in of_rules}
    parts = [
        ("Reading a file", "Under `[data]`; see [Your data](data.md).", Columns.declared()),
        ("Sounds and images", "Under `[data]`; see [their page](media.md#features).", Features.declared()),
        (
            "Generators",
            "Under `[data]`, in files only; see [Generated data](data.md#generated-data).",
            Generator.declared(),
        ),
        ("Using the samples", "Under `[data]`.", declared["data"]),
        ("Network", "Under `[network]`.", declared["network"]),
        ("Training", "Under `[training]`.", general),
        ("Rules", "Under `[training]`, for the rules that are named.", of_rules),
        ("Control", "Under `[control]`; see [Control](applications.md#control).", Control.declared()),
    ]
    return "\n".join([OPENING, *(f"## {title}\n\n{note}\n\n{''.join(_table(each))}" for title, note, each in parts)])


def _table(settings: Mapping[str, Setting]) -> Iterator[str]:
    yield "| Setting | Default | Values | Meaning |\n|---|---|---|---|\n"
    for key, setting in settings.items():
        default, rules = as_text(setting.default), _rules_with(key)
        cells = (
            f"`{key}` ({setting.label})",
            f"`{default}`" if default else "",
            setting.domain.describe().replace(" | ", ", ").replace(" ≥ -inf", ""),
            setting.help + f" For {', '.join(rules)}." * bool(rules),
        )
        yield "| " + " | ".join(map(_escaped, cells)) + " |\n"


def _rules_with(key: str) -> list[str]:
    return [f"`{name}`" for name, rule in sorted(RULES.items()) if key in rule.declared()]


def _escaped(cell: str) -> str:
    return (cell if cell.startswith("`") else cell.replace("*", r"\*")).replace("|", r"\|")


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
