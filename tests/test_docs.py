"""The manual's code and commands run, its links lead somewhere, and it leaves nothing out."""

import json
import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from recordings import images, sounds, tone, write_sound

import nnsim
from nnsim import course
from nnsim.cli import main
from nnsim.data.generators import Generator
from nnsim.gui.help.manual import contents
from nnsim.gui.help.markdown import anchor
from nnsim.io.examples import examples
from nnsim.network.kinds import KINDS
from nnsim.rules import RULES
from nnsim.training.settings import declarations

ROOT = Path(__file__).resolve().parent.parent
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
FENCED = r"```(\w+)\n(.*?)```"
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(*names):
    return "".join((ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in names)


def blocks(language, pages=PAGES):
    found = (each for page in pages for each in re.findall(FENCED, page.read_text("utf-8"), re.S))
    return [code for its_language, code in found if its_language == language]


def prose(page):
    return re.sub(FENCED, "", page.read_text("utf-8"), flags=re.S)


def commands(page):
    lines = "".join(blocks("sh", [page])).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("nnsim ")]


def unmentioned(names, text):
    spans = " ".join(re.findall(r"`([^`\n]+)`", text))
    return [name for name in names if not re.search(rf"(?<![\w-]){name}(?![\w-])", spans)]


def test_python_runs_without_qt(tmp_path):
    # In one process, since starting one takes longer than most of the blocks.
    program = f"import sys\nfor code in {blocks('python')!a}: exec(code, {{}})\nsys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=False).returncode == 0


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_run_outside_the_checkout(page, tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    if page.stem == "media":  # which speaks of the reader's own files
        sounds(tmp_path / "birds")
        images(tmp_path / "faces")
        write_sound(tmp_path / "new.wav", tone(300))
    for words in commands(page):
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == 0, (words, result.output)


@pytest.mark.parametrize("text", blocks("toml"), ids=lambda text: tomllib.loads(text)["title"])
def test_experiment_files_train(text, tmp_path):
    (tmp_path / "experiment.toml").write_text(text, "utf-8")
    assert nnsim.load(tmp_path / "experiment.toml").finish().stop == "goal"


@every_page
def test_links_lead_to_headings_and_files_that_ship(page):
    build = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    for name, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose(page)):
        target = (page.parent / name).resolve() if name else page
        assert target.is_file()
        assert target.relative_to(ROOT).parts[0] in build["targets"]["wheel"]["force-include"]
        assert not heading or heading in map(anchor, re.findall(r"^#+ (.+)", prose(target), re.M)), (name, heading)


@every_page
def test_tables_are_as_wide_as_their_headers(page):
    for table in re.findall(r"(?:^\|.*\n)+", prose(page), re.M):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, table


def test_the_readme_lists_every_page():
    assert set(contents()) == {ROOT / "README.md", *ROOT.glob("docs/*.md")}


def test_the_settings_page_is_current():
    page = runpy.run_path(str(ROOT / "scripts" / "settings_page.py"))["page"]()
    assert text_of("settings") == page, "run scripts/settings_page.py"
    assert unmentioned([*declarations()], page) == []


def test_every_public_name_is_described():
    assert unmentioned(nnsim.__all__, text_of("scripting")) == []
    assert unmentioned(course.__all__, text_of("matlab")) == []
    assert unmentioned([*KINDS, *RULES], text_of("networks", "other-networks", "applications")) == []
    assert unmentioned(Generator.declared()["generator"].domain.options, text_of("data")) == []


@pytest.mark.parametrize("name", [name for name, command in main.commands.items() if not command.hidden])
def test_every_command_is_described_with_its_flags(name):
    [row] = re.findall(rf"^\| `nnsim {name}\b.*", text_of("scripting"), re.M)
    settings = {*re.findall(r"^\| `(\w+)`", text_of("settings"), re.M), "weights"} if "--KEY" in row else set()
    flags = [each.opts[0] for each in main.commands[name].params if each.name not in settings]
    assert [flag for flag in flags if flag.startswith("-") and flag not in row] == []


@pytest.mark.parametrize("name", ["inspect", "train"])
def test_the_keys_of_the_json_are_those_listed(name):
    [listed] = re.findall(rf"^\| `nnsim {name}\b.*?` \|(.*)", text_of("scripting"), re.M)
    printed = json.loads(CliRunner().invoke(main, [name, "perceptron-xor", "--json"]).stdout)
    assert set(printed) == set(re.findall(r"`(\w+)`", listed))


def test_the_counterparts_of_the_toolbox_exist():
    page = text_of("matlab").partition("\n## MATLAB text")[0]
    settings, opened = re.findall(r"`([a-z]+)=([^`]+)`", page), re.findall(r"`nnsim ([\w-]+)`", page)
    assert settings and all(declarations()[key].read(value) for key, value in settings)
    assert opened and set(opened) <= examples().keys()
