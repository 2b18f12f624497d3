"""A stand-in for dataclasses on the command hooks' path, where that import costs too much."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


@dataclass_transform(kw_only_default=True)
class Record:
    """Fields are the annotated class attributes. Defaults are shared, so never change one."""

    if TYPE_CHECKING:
        field_types: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        cls.field_types = {**getattr(cls, "field_types", {}), **cls.__annotations__}

    def __init__(self, **fields: Any) -> None:
        if not fields.keys() <= self.field_types.keys():
            unknown = fields.keys() - self.field_types.keys()
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)!r}")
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
