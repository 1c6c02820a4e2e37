"""Declared settings. A dataclass field says once what the form, the flag, the file and the manual need."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Protocol, Self

import numpy as np

from nnsim.core.errors import InputError, placed
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.numbers import exact, number

AUTO, ALL, NONE = "auto", "all", "none"


class Domain(Protocol):
    """The values that a setting can take."""

    def read(self, value: Any) -> Any:
        """The value that this text, number or list stands for."""

    def describe(self) -> str: ...


def outside(domain: Domain, value: object) -> InputError:
    return InputError(tr("{value} is not {wanted}.", value=quoted(value), wanted=domain.describe()))


@dataclass(frozen=True)
class Choice:
    options: Iterable[str]
    """May be a registry that fills up later."""

    def read(self, value: Any) -> str:
        if (name := str(value).strip().lower()) not in self.options:
            raise InputError(tr("{value} is not one of {options}.", value=quoted(value), options=listed(self.options)))
        return name

    def describe(self) -> str:
        return " | ".join(self.options)


class Flag:
    def read(self, value: Any) -> bool:
        word = str(value).strip().lower()
        if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
            raise InputError(tr("{value} is neither true nor false.", value=quoted(value)))
        return word in ("true", "yes", "on", "1")

    def describe(self) -> str:
        return "true | false"


@dataclass(frozen=True)
class Real:
    least: float = 0
    strict: bool = False
    """Whether `least` itself is out."""
    below: float = np.inf

    def read(self, value: Any) -> float:
        result = number(value)
        if not self.least <= result < self.below or (self.strict and result == self.least):
            raise outside(self, value)
        return result

    def describe(self) -> str:
        bounds = f"{'>' if self.strict else '≥'} {self.least:g}"
        if self.below < np.inf:
            bounds += f", < {self.below:g}"
        return tr("a number {bounds}", bounds=bounds)


@dataclass(frozen=True)
class Whole:
    least: int = 0
    word: str | None = None
    """A word that may stand in place of a number."""
    most: int = 10**12

    def read(self, value: Any) -> int | str:
        if self.word and is_word(value, self.word):
            return self.word
        result = number(value)
        if result > self.most:
            raise InputError(tr("{value} is over the limit of {limit:,}.", value=quoted(value), limit=self.most))
        if result < self.least or not result.is_integer():
            raise outside(self, value)
        return int(result)

    def describe(self) -> str:
        if self.word:
            return tr("a whole number ≥ {least}, or {word}", least=self.least, word=self.word)
        return tr("a whole number ≥ {least}", least=self.least)


class Place:
    """A column or a sheet."""

    def read(self, value: Any) -> int | str:
        text = str(value).strip()
        return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else text

    def describe(self) -> str:
        return tr("a name, or a number from 1")


@dataclass(frozen=True)
class Several:
    each: Domain

    def read(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):  # a comma within brackets, as in W1(2,3), parts nothing
            value = [item for item in re.split(r",(?![^(]*\))", value.replace("，", ",")) if item.strip()]
        return tuple(map(self.each.read, value if isinstance(value, list | tuple | range | np.ndarray) else [value]))

    def describe(self) -> str:
        return tr("a list, each {each}", each=self.each.describe())


class Interval:
    def read(self, value: Any) -> tuple[float, ...]:
        ends = Several(Real(-np.inf)).read(value)
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise outside(self, as_text(ends))
        return ends

    def describe(self) -> str:
        return tr("two numbers, the lower first")


@dataclass(frozen=True)
class Setting:
    key: str
    default: Any
    domain: Domain
    label: str
    help: str
    main: bool = False
    """Whether the form shows it unfolded."""
    live: bool = False
    """Whether it can change in mid-run."""
    applies: Callable[[Mapping[str, Any]], bool] = lambda settings: True
    """Whether it matters, given the other settings."""
    follows: tuple[str, ...] = ()
    """If nnsim chose its value, it chooses again when one of these changes."""
    redraws: tuple[str, ...] = ()
    """The arrays whose present values a change of it makes void."""

    def read(self, value: Any) -> Any:
        if is_auto(value):
            return AUTO
        try:
            return self.domain.read(value)
        except InputError as cause:
            raise placed(self.key, cause) from None


def setting(default: Any, domain: Domain, label: str, help: str, **traits: Any) -> Any:
    """Declare a field of a `Settings` dataclass. `traits` are the remaining fields of `Setting`."""
    default = default if is_auto(default) else domain.read(default)
    return field(default=default, metadata={"domain": domain, "label": label, "help": help, **traits})


@dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for key, declaration in self.declared().items():
            if (value := getattr(self, key)) is not declaration.default:
                object.__setattr__(self, key, declaration.read(value))

    @classmethod
    @cache
    def declared(cls) -> dict[str, Setting]:
        return {entry.name: Setting(entry.name, entry.default, **entry.metadata) for entry in fields(cls)}

    @classmethod
    def pick(cls, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Those of `settings` that this class declares."""
        return {key: value for key, value in settings.items() if key in cls.declared()}

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        return cls(**cls.pick(settings))

    def values(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.declared()}


@dataclass(frozen=True)
class Presets(Settings):
    """Settings that come before there are data to choose from, so that auto can only mean the default."""

    def __post_init__(self) -> None:
        for key, declaration in self.declared().items():
            if is_auto(getattr(self, key)):
                object.__setattr__(self, key, declaration.default)
        super().__post_init__()


def when(key: str, *values: str) -> Callable[[Mapping[str, Any]], bool]:
    """For `applies`: while another setting has one of these values."""
    return lambda settings: settings[key] in values


def is_word(value: Any, word: str) -> bool:
    return isinstance(value, str) and value.strip().lower() == word


def is_auto(value: Any) -> bool:
    return value is None or is_word(value, AUTO)


def as_text(value: Any) -> str:
    """A setting's value as it would be typed."""
    if isinstance(value, tuple | list):
        return (";" if any(isinstance(each, tuple) for each in value) else ",").join(map(as_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return exact(value) if isinstance(value, float) else str(value)


def in_words(settings: dict[str, Any], keys: Sequence[str]) -> str:
    words = (
        f"{key} " * (key not in ("kind", "rule")) + as_text(settings[key])
        for key in keys
        if settings.get(key, ()) != ()
    )
    return ", ".join(dict.fromkeys(words))
