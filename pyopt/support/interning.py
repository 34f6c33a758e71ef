"""Immutable values that exist once each, so that `is` compares them, and how they become text."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, ClassVar, Self, TypeVar, cast, dataclass_transform
from weakref import WeakValueDictionary

from pyopt.support.limits import MAX_ALIAS_GROWTH

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

# Looking a value up must be quick, so each class holds those in use in a plain dictionary. `release` moves them
# to `_released`, where they last only as long as someone else holds them.
_released: WeakValueDictionary[tuple[type, tuple[Any, ...]], Any] = WeakValueDictionary()
_classes_in_use: set[type[Interned]] = set()
_forgetters: list[Callable[[], None]] = []
_creation = RLock()


def release() -> None:
    """Let go of every value, and of what was remembered about them."""
    with _creation:
        for forget in _forgetters:
            forget()
        for value_class in _classes_in_use:
            for value in value_class._instances.values():
                _released[value_class, value.parameters] = value
            value_class._instances = {}
        _classes_in_use.clear()


def on_release(forget: Callable[[], None]) -> None:
    _forgetters.append(forget)


def remembered(function: FunctionT) -> FunctionT:
    """`functools.cache` for a function of interned values, which it holds only until `release`."""
    cached = cache(function)
    on_release(cached.cache_clear)
    return cast(FunctionT, cached)


@dataclass_transform(eq_default=False, frozen_default=True)
class Interned:
    """Base of types, attributes and affine expressions.

    A subclass lists its parameters as annotated fields, as a dataclass does. They must be hashable.
    """

    parameters: tuple[Any, ...]
    parameter_names: ClassVar[tuple[str, ...]] = ()
    _instances: ClassVar[dict[tuple[Any, ...], Any]]

    def __init_subclass__(cls) -> None:
        declared = [name for name, hint in cls.__annotations__.items() if "ClassVar" not in str(hint)]
        cls.parameter_names = tuple(dict.fromkeys((*cls.parameter_names, *declared)))
        cls._instances = {}

    def __new__(cls, *given: Any, **named: Any) -> Self:
        if named:
            given = cls._with_defaults(given, named)
        instance: Self | None = cls._instances.get(given)
        return cls._intern(given) if instance is None else instance

    @classmethod
    def _with_defaults(cls, given: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        remaining = cls.parameter_names[len(given) :]
        missing = [name for name in remaining if name not in named and not hasattr(cls, name)]
        if missing or len(given) > len(cls.parameter_names) or not named.keys() <= set(remaining):
            raise TypeError(f"{cls.__name__} takes ({', '.join(cls.parameter_names)})")
        return (*given, *[named[name] if name in named else getattr(cls, name) for name in remaining])

    @classmethod
    def _intern(cls, given: tuple[Any, ...]) -> Self:
        complete = given if len(given) == len(cls.parameter_names) else cls._with_defaults(given, {})
        parameters = cls.normalize(complete)
        instance = object.__new__(cls)
        # Going through `vars` would give each value a dictionary of its own.
        for index, name in enumerate(cls.parameter_names):
            setattr(instance, name, parameters[index])
        instance.parameters = parameters
        with _creation:
            if _released:
                instance = _released.get((cls, parameters), instance)
            instance = cls._instances.setdefault(parameters, instance)
            if given is not parameters:
                cls._instances[given] = instance
            _classes_in_use.add(cls)
        return instance

    @classmethod
    def normalize(cls, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
        """Map all parameter lists that mean the same value to one of them."""
        return parameters

    def replace(self, **changes: Any) -> Self:
        """This value with some parameters changed."""
        return type(self)(**dict(zip(self.parameter_names, self.parameters, strict=True)) | changes)

    def children(self) -> Iterator[Interned]:
        """The interned values directly inside this one."""
        pending = list(reversed(self.parameters))
        while pending:
            parameter = pending.pop()
            if isinstance(parameter, Interned):
                yield parameter
            elif isinstance(parameter, tuple):
                pending += reversed(parameter)

    def map_children(self, change: Callable[[Any], Interned]) -> Self:
        """This value with `change` applied to each of its `children`."""

        def changed(parameter: Any) -> Any:
            if isinstance(parameter, tuple):
                return tuple([changed(item) for item in parameter])
            return change(parameter) if isinstance(parameter, Interned) else parameter

        return type(self)(*changed(self.parameters))

    def alias(self) -> str | None:
        """The stem of the alias that the printer invents for this value, if it gets one."""
        return None

    def spell(self, s: Speller) -> str:
        """The text of this value. Nested values go through `s`, which may put an alias in their place."""
        raise NotImplementedError

    def spell_untyped(self, s: Speller) -> str:
        """The text without its trailing `: type`."""
        return self.spell(s)

    def spell_stripped(self, s: Speller) -> str:
        """The text without the `#dialect.name` or `!dialect.name` that a fixed position makes redundant."""
        return self.spell(s)

    def __str__(self) -> str:
        return Speller().text(self)

    __repr__ = __str__


class Speller:
    """Turns types and attributes into text, once each. This one uses no aliases."""

    #: Dense constants with more elements than this are left out.
    elide_above: int | None = None
    #: Dense constants with more elements than this are written as a hex string.
    hex_above: int | None = 100
    #: Locations are written for people, and cannot be read back.
    pretty_locations = False

    def __init__(self) -> None:
        self.texts: dict[Interned, str] = {}
        self.numbers: dict[object, int] = {}
        #: The resources named so far, in order; the printer writes their data after the IR.
        self.resources: dict[Any, None] = {}

    def text(self, value: Interned) -> str:
        text = self.texts.get(value)
        if text is None:
            text = value.spell(self)
            if len(text) > MAX_ALIAS_GROWTH and value.alias():
                text = self.abridged(value)
            self.texts[value] = text
        return text

    def abridged(self, value: Interned) -> str:
        """Stands in a message for a value, such as a web of debug information, that is too long without aliases."""
        return f"<<{value.alias()}: too long to show>>"

    def join(self, values: Iterable[Interned]) -> str:
        return ", ".join([self.text(value) for value in values])

    def untyped(self, value: Interned) -> str:
        return value.spell_untyped(self)

    def stripped(self, value: Interned) -> str:
        return value.spell_stripped(self)

    def unwrapped(self, value: Interned) -> str:
        """A location as it is written inside another, without `loc(...)`."""
        return value.spell_stripped(self)

    def without_new_aliases(self, spell: Callable[[Speller], str]) -> str:
        """What `spell` gives when it may use aliases, but causes none to be invented."""
        return spell(self)

    def number(self, identity: object) -> str:
        """Numbers distinct attributes in the order of their first mention."""
        return str(self.numbers.setdefault(identity, len(self.numbers)))
