"""Make the text that is copied from a PDF equal the text that was printed.

Qt maps each glyph back to the lowest code point that the font's character map has for it. A substituted glyph has
none, and many Chinese characters share their glyph with a radical that has a lower one.
"""

import re

from PySide6.QtGui import QFont, QTextLayout

SUBSTITUTION_FEATURES = ("locl", "liga")
"""The OpenType features that replace digits in Chinese fonts, and letter pairs such as fi."""


def disable_glyph_substitution(font: QFont) -> QFont:
    font = QFont(font)
    for feature in SUBSTITUTION_FEATURES:
        font.setFeature(QFont.Tag.fromString(feature), 0)
    return font


def correct_unicode_maps(pdf: bytes, text: str, font: QFont) -> bytes:
    """Replace each code point in the ToUnicode arrays that is not in `text` by the one in `text` with its glyph."""
    characters = "".join(sorted(set(text)))
    layout = QTextLayout(characters, font)
    layout.beginLayout()
    while layout.createLine().isValid():
        pass
    layout.endLayout()
    glyph_maps = [
        (raw_font, {raw_font.glyphIndexesForString(each)[0]: each for each in characters if ord(each) <= 0xFFFF})
        for raw_font in (run.rawFont() for run in layout.glyphRuns())
    ]

    def correct_code_point(match: re.Match[bytes]) -> bytes:
        alias = chr(int(match[1], 16))
        if alias not in characters:
            for raw_font, characters_by_glyph in glyph_maps:
                for glyph in raw_font.glyphIndexesForString(alias):
                    if glyph and glyph in characters_by_glyph:
                        return b"<%04X>" % ord(characters_by_glyph[glyph])  # the same length keeps the offsets valid
        return match[0]

    def correct_array(match: re.Match[bytes]) -> bytes:
        return re.sub(rb"<([0-9A-F]{4})>", correct_code_point, match[0])

    return re.sub(rb"(?s)beginbfrange.*?endbfrange", lambda match: re.sub(rb"\[[^]]*]", correct_array, match[0]), pdf)
