import os
import subprocess
import sys
from pathlib import Path

PRINT_QUESTION = """
import os, sys
from nnsim.gui.app import launch
from nnsim.gui.dialogs.questions import QuestionBar

def print_question(self, questions):
    print(questions[0][0].question, flush=True)
    os._exit(0)

QuestionBar.show_questions = print_question
launch(sys.argv[1])
"""


def test_an_ambiguous_file_is_asked_about_in_the_window(tmp_path):
    path = Path(__file__).parents[1] / "cases" / "text-input-first.csv"
    variables = {"XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path), "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", PRINT_QUESTION, path]
    output = subprocess.check_output(command, env=os.environ | variables, encoding="utf-8", timeout=300)
    assert output.strip() == "Which column is the target: “yield_pct” or “shift”?"
