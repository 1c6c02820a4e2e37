"""The Chinese catalogue, and the program when it speaks Chinese."""

import gettext
import json
import os
import re
import subprocess
import sys
from string import Formatter

import catalogue
import pytest
from numpy.testing import assert_array_equal

import nnsim
from nnsim.cli.reports import table
from nnsim.core import language
from nnsim.core.messages import sentences, unbroken
from nnsim.io.examples import FOLDER

HAN = re.compile("[一-鿿]")
SYSTEM_VARIABLES = "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"


@pytest.fixture(scope="module")
def messages():
    return [message for message in catalogue.read() if message.id]


def python(*words, speaking="en"):
    variables = os.environ | {language.VARIABLE: speaking, "PYTHONUTF8": "1"}
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, env=variables, capture_output=True, encoding="utf-8", check=True).stdout


def fields(template):
    return {field[1:] for field in Formatter().parse(template) if field[1] is not None}


def test_every_text_is_translated_and_none_is_left_over(messages):
    merged = catalogue.merged()
    assert catalogue.untranslated(merged) == [], "run make catalogue"
    assert {(each.context, each.id) for each in messages} == {(each.context, each.id) for each in merged if each.id}
    assert not catalogue.read().obsolete


def test_translations_keep_placeholders_and_mnemonics(messages):
    for message in messages:
        english, (chinese,) = catalogue.forms(message.id)[-1], catalogue.forms(message.string)
        assert message.context or fields(chinese) == fields(english), english
        assert re.findall(r"&\w", chinese) == re.findall(r"&\w", english.upper()), english


def test_the_compiled_catalogue_is_current(messages):
    with catalogue.MO.open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for message in messages:
        english = catalogue.forms(message.id)[0]
        found = compiled.pgettext(message.context, english) if message.context else compiled.gettext(english)
        assert [found] == catalogue.forms(message.string), "run make catalogue"


@pytest.mark.parametrize(
    ("variables", "chosen", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "", "zh"),
        ({"LANG": "de_DE.UTF-8"}, "", "en"),
        ({"LANG": "zh_CN.UTF-8", "LANGUAGE": "en_GB:zh"}, "", "en"),
        ({"LANG": "zh_CN.UTF-8"}, "en", "en"),
        ({"LANG": "C", "NNSIM_LANGUAGE": "zh"}, "en", "zh"),
        ({}, "", "zh"),
    ],
)
def test_the_variable_goes_before_the_choice_and_that_before_the_system(
    variables, chosen, expected, monkeypatch, tmp_path
):
    monkeypatch.setattr("click.get_app_dir", lambda name: tmp_path / name)
    monkeypatch.setattr("locale.setlocale", lambda _: "Chinese (Simplified)_China.936")
    for name in (language.VARIABLE, *SYSTEM_VARIABLES):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    language.choose(chosen)
    assert language.wanted() == expected


def test_the_flag_may_stand_anywhere():
    before = python("-m", "nnsim", "--language", "zh", "inspect", "perceptron-xor")
    assert before.startswith("异或：没有直线能分开") and "凸包相交" in before
    assert python("-m", "nnsim", "inspect", "perceptron-xor", "--language=zh") == before
    assert not HAN.search(python("-m", "nnsim", "inspect", "--language", "en", "perceptron-xor", speaking="zh"))


def test_every_public_name_is_there_on_first_use():
    assert all(callable(getattr(nnsim, name)) for name in nnsim.__all__)
    assert not hasattr(nnsim, "nothing")


def test_json_differs_only_in_its_prose():
    english, chinese = (
        json.loads(python("-m", "nnsim", "train", "perceptron-xor", "--json", speaking=each)) for each in ("en", "zh")
    )
    for result in english, chinese:
        result["findings"] = [{**each, "text": "", "fixes": len(each["fixes"])} for each in result["findings"]]
    assert english["findings"] and english == chinese


def test_only_built_in_examples_are_translated(tmp_path):
    for name in "mlp-iris.toml", "iris.csv":
        (tmp_path / name).write_bytes((FOLDER / name).read_bytes())
    code = """if True:
        import sys, nnsim
        for run in map(nnsim.load, sys.argv[1:]):
            print(run.experiment.title, run.data.inputs[0], run.data.targets[0], repr(run.experiment.lesson[-9:]))
    """
    built_in, own = python("-c", code, "mlp-iris", tmp_path / "mlp-iris.toml", speaking="zh").splitlines()
    assert built_in == "鸢尾花 萼片长 品种 '哪些品种容易混淆。'"
    assert own.startswith("Iris flowers sepal length species") and not HAN.search(own)


def test_projects_and_exports_do_not_depend_on_the_language(tmp_path):
    run = nnsim.load("sensor-calibration").finish()
    nnsim.save(run, tmp_path / "english.nnsim")
    names = [f"net{suffix}" for suffix in (".c", ".m", ".py", ".onnx", ".json", ".csv")]
    (tmp_path / "en").mkdir()
    (tmp_path / "zh").mkdir()
    code = """if True:
        import os, sys, nnsim
        os.chdir(sys.argv[1])
        for name in sys.argv[2:]:
            nnsim.export(nnsim.load("../english.nnsim").network, name)
        nnsim.save(nnsim.load("sensor-calibration").finish(), "../chinese.nnsim")
    """
    python("-c", code, tmp_path / "zh", *names, speaking="zh")
    for name in names:
        nnsim.export(run.network, tmp_path / "en" / name)
        assert (tmp_path / "en" / name).read_bytes() == (tmp_path / "zh" / name).read_bytes(), name
    chinese = nnsim.load(tmp_path / "chinese.nnsim")
    assert chinese.data.inputs == ("电压",)
    assert_array_equal(chinese.network.flat, run.network.flat)


def test_tables_line_up_with_wide_characters():
    assert table([("输入", "a"), ("abc", "b")]) == "输入  a\nabc   b"


def test_chinese_needs_no_spaces_to_be_joined_or_broken():
    assert sentences("甲。", "", "乙。") == "甲。乙。"
    assert unbroken("甲，乙。") == ["甲，", "乙。"]
