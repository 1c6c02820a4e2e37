"""What a column's name suggests, in English or Chinese."""

import re
import unicodedata
from functools import lru_cache

_UNIT = re.compile(r"\s*[(\[].*[)\]]$|\s*/\s*[^\s/]{1,6}$")
_TARGET = r"y|label|class|target|output|outcome|response|类别|输出|标签|目标"
_TIME_UNIT = r"(?:[mnuμ]?s|secs?|seconds|min|minutes|h|hr|hours|days?|utc|unix)"
_PATTERNS = {
    "target": (
        rf"(?:{_TARGET})(?:s|es|值|量|变量)?|(?:class|true|target) (?:label|name|id|value|variable|class)|y true"
        r"|类别?标[签记号]|类别编?号|分类|因变量|期望输出"
    ),
    "qualified_target": r"(?:outputs?|targets?) .+|(?:输出|目标).+",
    "numbered_target": rf"(?:{_TARGET}|out) ?\d+",
    "class": (
        r"(?:.* )?(?:class|classes|label|labels|category|type|species|variety|cultivar|digit|cluster|diagnosis"
        r"|status|state|mode|code)(?: (?:id|no|code|index|number))?|.*(?:类|类别|类型|标签|品种|状态)(?:编?号)?"
    ),
    "quantity": (
        r"(?:.* )?(?:counts?|qty|quantity|amount|total|ratings?|scores?|stars|quality|points|age|years|days|hours"
        r"|defects|errors|failures|cases|visits|calls|claims|accidents|goals|children|rooms|rings|cycles|sales"
        r"|price|rejects|faults|breakdowns|complaints)(?: .*)?|(?:n|num|no|nr|#) .+|number of .+"
        r"|.*(?:[个次人件天片台点陷品障故误]数|数量|数目|计数|评分|得分|分数|年龄|产量|销量|价格)"
    ),
    "identifier": r"(?:.* )?(?:id|uid|uuid)|.*[^\x00-\x7f]id|.*(?:[编序学组批行工]|样[本品]|[试实]验)号",
    "serial": r"(?:sample|specimen|serial) ?(?:code|number|code number|no|nr)|serial|(?:样[本品])?编码",
    "specimen": r"subject|sample|specimen|batch|lot|样[本品]|试样|批次",
    "individual": (
        r"(?:patient|participant|animal|person)(?: ?(?:id|no|number|code))?|subject ?(?:id|no|number|code)"
        r"|(?:患者|病人|受试者|被试)(?:id|编?号)?"
    ),
    "counter": (
        r"(?:.* )?(?:no|nr|num|number|index|idx|#|№)|rownames|unnamed: 0|样[本品]|.*号|"
        r"|(?:sample|row|case|record|serial|obs|observation|sr|s|run|trial|test|experiment|specimen|subject|patient"
        r"|item|order)(?:no|nr|num|number|id)?"
    ),
    "date": r"date|datum|datetime|date time|timestamp|time stamp|日期|时间戳|日期时间",
    "time": (
        rf"(?:.* )?(?:time|timestamp|date|datetime|elapsed|epoch|zeit)(?: {_TIME_UNIT})?|t {_TIME_UNIT}|ts|unixtime"
        r"|year|month|week|day|hour|minute|seconds?|millis|.*(?:时间|时刻|日期)|年|年份|年度|月份|年月"
    ),
    "variable": r"[a-z] ?\d*",
    "uncertainty": r"d ?y|(?:y ?)?(?:err|error|std|sd|sigma|uncertainty|weight)(?: ?y)?",
}
_COMPILED = {meaning: re.compile(pattern) for meaning, pattern in _PATTERNS.items()}


@lru_cache(2**16)
def normalize_name(name: str) -> str:
    """Return the name's words in lower case, without a unit: `SampleID` gives `sample id`, and `Y (mm)` gives `y`."""
    text = unicodedata.normalize("NFKC", name)
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNIT.sub("", text) or text)
    return " ".join(re.split(r"[\s_.\-]+", text.casefold())).strip()


def has_unit(name: str) -> bool:
    return bool(_UNIT.search(unicodedata.normalize("NFKC", name)))


def is_named_like(name: str, *meanings: str) -> bool:
    """Return whether the name suggests one of the `meanings`, which are the keys of `_PATTERNS`."""
    words = normalize_name(name)
    return any(_COMPILED[meaning].fullmatch(words) for meaning in meanings)
