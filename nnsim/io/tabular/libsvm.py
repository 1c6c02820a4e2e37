"""The sparse text format of LIBSVM and SVMlight: a target, then index:value pairs."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import batched, islice

import numpy as np

from nnsim.core.limits import MAX_VALUE
from nnsim.core.messages import quoted, tr
from nnsim.core.progress import carry_on
from nnsim.data.table import Block, Role, Table
from nnsim.io.tabular.declarations import Declaration, build_declared_table, create_format_error, get_block_row_count

_FORMAT = "LIBSVM"
_MAX_INDEX = 100_000
_SAMPLE_LINES = 50
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan)"
_LINE = re.compile(
    rf"(?:(?P<target>[^\s:]++)(?:\s+|$))?(?:qid:(?P<qid>\d+)(?:\s+|$))?(?P<pairs>(?:\d{{1,18}}:(?:{_NUMBER})(?:\s+|$))*+)"
)
_TIME_OF_DAY = re.compile(r"(?:[01]?\d|2[0-4]):[0-5]\d")


def is_libsvm(lines: Sequence[str]) -> bool:
    matches = [_LINE.fullmatch(line) for _, line in islice(_strip_comments(lines), _SAMPLE_LINES)]
    pairs = [match["pairs"].split() for match in matches if match and match["pairs"]]
    is_timetable = all(_TIME_OF_DAY.fullmatch(pair) for line_pairs in pairs for pair in line_pairs)
    return bool(pairs) and 2 * matches.count(None) <= len(matches) and matches[0] is not None and not is_timetable


def read_libsvm(lines: Sequence[str], input_names: Collection[str] = ()) -> Table:
    """Feature k is named xk. A feature among `input_names` gets a column even if it is zero in every line."""
    expected = [int(name[1:]) for name in input_names if re.fullmatch(r"x\d{1,6}", name)]
    first_index, last_index = min([1, *expected]), max([1, *expected])
    row_count, has_qid = 0, False
    for number, line in _strip_comments(lines):
        _, qid, indices, _ = _parse_line(number, line)
        first_index, last_index = min([first_index, *indices]), max([last_index, *indices])
        row_count, has_qid = row_count + 1, has_qid or bool(qid)
        carry_on()
    declarations = [Declaration(f"x{index}", Role.INPUT, False) for index in range(first_index, last_index + 1)]
    declarations += [Declaration("qid", Role.EXCLUDED)] if has_qid else []
    declarations.append(Declaration("y", Role.TARGET))
    width = len(declarations)

    def generate_blocks() -> Iterator[Block]:
        for batch in batched(_strip_comments(lines), get_block_row_count(width), strict=False):
            block = Block(np.array([number for number, _ in batch], dtype=np.intp), np.zeros((len(batch), width)))
            targets, qids, indices, values = zip(*(_parse_line(*numbered) for numbered in batch), strict=True)
            for row, row_indices, row_values in zip(block.numbers, indices, values, strict=True):
                row[np.array(row_indices, dtype=np.intp) - first_index] = list(map(float, row_values))
            if (is_too_large := (np.abs(block.numbers) > MAX_VALUE).any(axis=1)).any():
                cause = tr("a value is over the limit of {limit:g}.", limit=MAX_VALUE)
                raise create_format_error(_FORMAT, block.lines[is_too_large][0], cause)
            if has_qid:
                block.fill(width - 2, qids, ".")
            block.fill(width - 1, targets, ".")
            yield block

    return build_declared_table(_FORMAT, declarations, generate_blocks(), row_count)


def _strip_comments(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if content := line.partition("#")[0].strip():
            yield number, content


def _parse_line(number: int, line: str) -> tuple[str, str, list[int], list[str]]:
    """Return the target, the query id, the feature indices and their values."""
    if not (match := _LINE.fullmatch(line)):
        cause = tr("{text} is not a target followed by index:value pairs.", text=quoted(line))
        raise create_format_error(_FORMAT, number, cause)
    target, tokens = match["target"] or "", match["pairs"].replace(":", " ").split()
    indices = list(map(int, tokens[::2]))
    if "," in target:
        cause = tr("{text} has several labels, and only one is supported.", text=quoted(target))
    elif len(set(indices)) < len(indices):
        cause = tr("a feature index occurs twice.")
    elif max(indices, default=0) > _MAX_INDEX:
        cause = tr("the feature index {index:,} is over the limit of {limit:,}.", index=max(indices), limit=_MAX_INDEX)
    else:
        return target, match["qid"] or "", indices, tokens[1::2]
    raise create_format_error(_FORMAT, number, cause)
