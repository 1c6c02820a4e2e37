"""The lesson panel: findings, notes on what was guessed, and the experiment's own text."""

import html

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QFrame, QTextBrowser

from nnsim.analysis.diagnostics import Finding
from nnsim.core.messages import tr
from nnsim.gui.painting.theme import theme
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.panel import Panel


class Lesson(Panel):
    write_wanted = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Lesson and findings"))
        self.page = QTextBrowser(openLinks=False)
        self.page.setFrameShape(QFrame.Shape.NoFrame)
        self.page.document().setDocumentMargin(8)
        self.page.anchorClicked.connect(self._follow)
        self.column.addWidget(self.page)
        self.add_button(tr("Write"), tr("Write the title and the lesson"), self.write_wanted.emit)
        desk.reworded.connect(self.refresh)
        self._markup = ""
        self._document: object = None

    def draw(self, snapshot: Snapshot) -> None:
        experiment, muted, text = snapshot.experiment, theme().muted.name(), html.escape
        warnings, remarks = (
            [_markup(number, each) for number, each in enumerate(snapshot.findings) if each.warning is warning]
            for warning in (True, False)
        )
        parts = [f"<b>{text(experiment.title)}</b>"] * bool(experiment.title) + warnings
        parts += [text(each.strip()).replace("\n", "<br>") for each in experiment.lesson.split("\n\n") if each.strip()]
        notes = [*experiment.data.notes, *experiment.notes]
        if snapshot.replay_differed:
            notes.insert(0, tr("Replaying on this machine did not give exactly the saved result, so that was kept."))
        parts += [*remarks, *(f"• {text(note)}" for note in notes)]
        hints = [tr("Still examining the samples…")] * self.desk.examining
        if not experiment.lesson and not snapshot.reached:
            hints.append(
                tr("Press Step to watch one update, or Run to train. File › Export writes the network as code.")
            )
        parts += [f'<span style="color:{muted}">{text(hint)}</span>' for hint in hints]
        markup = "".join(f'<p style="margin:0 0 6px 0">{part}</p>' for part in parts)
        if markup != self._markup:
            # A finding whose numbers change must not take the reader back to the top.
            bar, self._markup = self.page.verticalScrollBar(), markup
            place = bar.value() * (snapshot.document is self._document)
            self.page.setHtml(markup)
            bar.setValue(place)
        self._document = snapshot.document

    def _follow(self, link: QUrl) -> None:
        number, _, which = link.path().partition("/")
        finding = self.desk.snapshot.findings[int(number)]
        if link.scheme() == "fix":
            self.desk.edit(*finding.fixes[int(which)])
        else:
            samples, selected = sorted(finding.samples), self.desk.selection.sample
            self.desk.select(sample=next((each for each in samples if selected is None or each > selected), samples[0]))


def _markup(number: int, finding: Finding) -> str:
    links = {f"fix:{number}/{which}": fix.text for which, fix in enumerate(finding.fixes)}
    if finding.samples:
        links[f"show:{number}"] = tr("Go to the sample", "Go to the samples, one by one", n=len(finding.samples))
    sign = f'<span style="color:{theme().wrong.name()}">⚠</span>' if finding.warning else "•"
    offers = (
        f'<br>› <a style="color:{theme().accent.name()}" href="{to}">{html.escape(words)}</a>'
        for to, words in links.items()
    )
    return f"{sign} {html.escape(finding.text)}{''.join(offers)}"
