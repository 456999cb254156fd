"""Column types that behave the same in SQLite and PostgreSQL."""

from enum import StrEnum
from functools import cached_property
from types import NoneType, UnionType
from typing import Any, get_args

from pydantic import BaseModel, TypeAdapter
from sqlalchemy import BigInteger, Boolean, Column, Dialect, Double, Integer, Text, TypeDecorator

Serial = BigInteger().with_variant(Integer(), "sqlite")


class Words(TypeDecorator[str]):
    """Text from outside. PostgreSQL refuses NUL, and both refuse half a surrogate pair."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd").encode(errors="replace").decode()


class Json(TypeDecorator[Any]):
    """A typed value, stored as JSON text."""

    impl = Text
    cache_ok = True

    def __init__(self, holds: Any) -> None:
        super().__init__()
        self.holds = holds

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.holds)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else self._adapter.dump_json(value, exclude_defaults=True).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.validate_json(value)


_PLAIN = {str: Words, int: BigInteger, float: Double, bool: Boolean}


def columns_of(model: type[BaseModel], *key: str, **types: Any) -> list[Column[Any]]:
    """Return a column for each of a model's fields. `key` is the primary key, and `types` are exceptions."""
    columns = []
    for name, field in model.model_fields.items():
        holds: Any = field.annotation
        if nullable := isinstance(holds, UnionType):
            (holds,) = set(get_args(holds)) - {NoneType}
        is_enum = isinstance(holds, type) and issubclass(holds, StrEnum)
        stored = types.get(name) or (Text if is_enum else _PLAIN.get(holds) or Json(holds))
        columns.append(Column(name, stored, primary_key=name in key, autoincrement=False, nullable=nullable))
    return columns
