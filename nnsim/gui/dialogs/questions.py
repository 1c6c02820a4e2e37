"""Questions about an ambiguous file, asked in place, each with its likeliest answer selected."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QRadioButton, QVBoxLayout, QWidget

from nnsim.core.errors import AmbiguousInputError, Answer
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.widgets.controls import label


class QuestionBar(QFrame):
    answered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("questions")
        self.buttons: list[QRadioButton] = []
        self._rows: list[QWidget] = []
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        color = faded(theme().accent, 0.15)
        self.setStyleSheet(f"#questions {{ background: {color.name(color.NameFormat.HexArgb)}; border-radius: 4px; }}")
        self.hide()

    def show_questions(self, questions: Sequence[tuple[AmbiguousInputError, Answer]]) -> None:
        for row in self._rows:
            row.hide()
            row.deleteLater()
        self.buttons = []
        self._rows = [self._add_row(question, selected) for question, selected in questions]
        self.setVisible(bool(questions))

    def _add_row(self, question: AmbiguousInputError, selected: Answer) -> QWidget:
        layout, text = QHBoxLayout(row := QWidget()), label(question.question)
        text.setWordWrap(True)
        layout.addWidget(text, 1)
        group = QButtonGroup(row)
        for answer in question.choices:
            button = QRadioButton(answer.title.replace("&", "&&"))
            button.setChecked(answer == selected)
            button.clicked.connect(partial(self._send_answer, answer))
            group.addButton(button)
            layout.addWidget(button)
            self.buttons.append(button)
        self._column.addWidget(row)
        return row

    def _send_answer(self, answer: Answer) -> None:
        self.answered.emit(answer)
