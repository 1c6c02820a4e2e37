from pathlib import Path

import pytest

import nnsim
from nnsim.gui.dialogs.what_if import WhatIf


def test_categorical_column_is_one_choice(open_window, qtbot):
    run = nnsim.load(Path(__file__).parents[1] / "cases/categorical-inputs.csv", kind="mlp", epochs=30).finish()
    user = open_window(run)
    user.choose("what_if")
    dialog = user.window.findChild(WhatIf)
    catalyst = dialog.rows[0]
    assert (len(dialog.rows), catalyst.picker.choices, dialog.total.text()) == (3, ["A", "B", "C"], "")
    user.fill(catalyst.picker, "C")
    assert dialog.p[:3].tolist() == [0, 0, 1]
    expected = [run.network.predict([*code, *dialog.p[3:]]).item() for code in ([1, 0, 0], [0, 1, 0], [0, 0, 1])]
    assert [trace.y.tolist() for trace in dialog.plot.chart.traces[:-1]] == [pytest.approx([y, y]) for y in expected]
    for index in 0, 2:
        catalyst.level_actions[index].trigger()
    user.fill(dialog.wanted[0], "40")
    user.click(dialog.seek)
    qtbot.waitUntil(lambda: not dialog.background.busy, timeout=60_000)
    user.wait()
    assert (catalyst.picker.currentText(), catalyst.allowed.text(), dialog.p[:3].tolist()) == ("B", "B", [0, 1, 0])
    assert float(dialog.outputs[0].text()) == pytest.approx(40, abs=0.05)
