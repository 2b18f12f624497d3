"""A stand-in for dataclasses on the command hooks' path, where that import costs too much."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self, dataclass_transform


@dataclass_transform(kw_only_default=True)
class Record:
    """Fields are the annotated class attributes."""

    field_types: ClassVar[dict[str, Any]] = {}
    _required: ClassVar[set[str]]
    _mutable: ClassVar[list[str]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.field_types = {**cls.field_types, **cls.__annotations__}
        cls._required = {name for name in cls.field_types if not hasattr(cls, name)}
        defaults = {name: getattr(cls, name, None) for name in cls.field_types}
        cls._mutable = [
            name for name in defaults if isinstance(defaults[name], list | dict | Record)
        ]

    def __init__(self, **fields: Any) -> None:
        if not self._required <= fields.keys() <= self.field_types.keys():
            wrong = (fields.keys() - self.field_types.keys()) or (self._required - fields.keys())
            raise TypeError(f"{type(self).__name__}: {min(wrong)!r} is missing, or is no field")
        for name in self._mutable:
            if name not in fields:
                fields[name] = getattr(self, name).copy()
        self.__dict__.update(fields)

    @classmethod
    def from_row(cls, names: Sequence[str], values: Sequence[Any]) -> Self:
        """Unchecked, and so several times as fast: a hook reads a hundred rows."""
        record = cls.__new__(cls)
        record.__dict__.update(zip(names, values, strict=False))
        return record

    @classmethod
    def from_json(cls, value: object) -> Self:
        """Build one from stored JSON. A field that is missing or mistyped gets its default.

        The class's module must not postpone its annotations, since they are checked here.
        """
        given = value if isinstance(value, dict) else {}
        return cls(
            **{
                name: given[name]
                for name, expected in cls.field_types.items()
                if name in given and _has_type(given[name], expected)
            }
        )

    def fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.field_types}

    def replace(self, **changes: Any) -> Self:
        return type(self)(**{**self.__dict__, **changes})

    def copy(self) -> Self:
        return self.replace()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.fields() == other.fields()

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.fields().items())
        return f"{type(self).__name__}({fields})"


def _has_type(value: Any, expected: Any) -> bool:
    """`expected` is a plain type, `list[...]`, `dict[str, ...]` or a union of those."""
    if not (arguments := getattr(expected, "__args__", ())):
        return expected is object or type(value) is expected
    container = getattr(expected, "__origin__", None)
    if container is None:
        return any(_has_type(value, choice) for choice in arguments)
    if type(value) is not container:
        return False
    items = value.values() if container is dict else value
    return all(_has_type(item, arguments[-1]) for item in items)
