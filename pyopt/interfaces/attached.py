"""Interface methods that stand outside the class of their op or type, and are loaded on the first question.

An interface derives from `Interface`. An implementation derives from one or more interfaces, wraps the op or type,
its `subject`, and is attached with `@implements(...)`. A `Dialect` names the module that has those for its ops;
a base class for other dialects to derive from names its own in `interface_modules`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, Generic, TypeVar

from pyopt.ir import registry
from pyopt.ir.core import Op
from pyopt.ir.types import Type

SubjectT = TypeVar("SubjectT")


class Interface(Generic[SubjectT]):
    #: The key in `Dialect.interfaces` under which its implementations are found. Related interfaces share one.
    topic: ClassVar[str]

    subject: SubjectT

    def __init__(self, subject: SubjectT) -> None:
        self.subject = subject


InterfaceT = TypeVar("InterfaceT", bound=Interface[Any])

_attached: dict[type | str, list[type[Interface[Any]]]] = {}


def implements(*subjects: type[Op] | type[Type] | str) -> Callable[[type[InterfaceT]], type[InterfaceT]]:
    """Attach the decorated class to classes of op or type with their subclasses, or by name to a whole dialect.

    The implementation that is attached to the nearest base class answers; that of the dialect comes last.
    """

    def attach(implementation: type[InterfaceT]) -> type[InterfaceT]:
        for subject in subjects:
            _attached.setdefault(subject, []).append(implementation)
        _find.cache_clear()
        return implementation

    return attach


def implementation_of(interface: type[InterfaceT], subject: Op | Type) -> InterfaceT | None:
    wanted: type = interface
    subject_class: type = type(subject)
    found: type[InterfaceT] | None = _find(wanted, subject_class)
    return found(subject) if found else None


@cache
def _find(interface: type[Interface[Any]], subject_class: type) -> Any:
    owners: list[type | str] = list(subject_class.__mro__)
    dialect = registry.find_dialect(getattr(subject_class, "name", "").partition(".")[0])
    if dialect and getattr(subject_class, "registered", True):
        owners.append(dialect.name)
        if module := dialect.interfaces.get(interface.topic):
            import_module(module)
    for base in subject_class.__mro__:
        if module := vars(base).get("interface_modules", {}).get(interface.topic):
            import_module(module)
    candidates = [implementation for owner in owners for implementation in _attached.get(owner, ())]
    return next((each for each in candidates if issubclass(each, interface)), None)
