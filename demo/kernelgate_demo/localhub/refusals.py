"""GitHub's error responses, and the checks on a request body that raise them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TypeVar

from kernelgate_demo.localhub.state import Json

T = TypeVar("T")


class ApiError(Exception):
    def __init__(
        self, status: int, message: str, headers: Mapping[str, str] | None = None, **more: object
    ) -> None:
        super().__init__(message)
        self.status = status
        self.headers = dict(headers or {})
        self.body: Json = {"message": message, "documentation_url": "", "status": str(status), **more}

    @property
    def reason(self) -> str:
        """Return the most specific message."""
        return str(self.body["errors"][0]["message"] if "errors" in self.body else self)


def invalid(field: str, message: str, code: str = "custom") -> ApiError:
    return ApiError(422, "Validation Failed", errors=[{"field": field, "code": code, "message": message}])


def found(value: T | None) -> T:
    if value is None:
        raise ApiError(404, "Not Found")
    return value


@dataclass(frozen=True)
class Fields:
    """A JSON object from a request."""

    values: Json

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def get(self, name: str, kind: type[T]) -> T | None:
        value = self.values.get(name)
        if value is not None and not isinstance(value, kind):
            raise invalid(name, f"{name} has the wrong type", "invalid")
        return value

    def need(self, name: str, kind: type[T]) -> T:
        value = self.get(name, kind)
        if value is None or value == "":
            raise invalid(name, f"{name} is missing", "missing_field")
        return value

    def text(self, name: str, limit: int, *, in_bytes: bool = False) -> str | None:
        value = self.get(name, str)
        if value and len(value.encode() if in_bytes else value) > limit:
            raise invalid(name, f"{name} is too long (maximum is {limit} characters)")
        return value

    def need_text(self, name: str, limit: int, *, in_bytes: bool = False) -> str:
        return self.text(name, limit, in_bytes=in_bytes) or self.need(name, str)

    def choice(self, name: str, choices: Collection[str]) -> str | None:
        value = self.get(name, str)
        if value is not None and value not in choices:
            raise invalid(name, f"{name} must be one of {', '.join(choices)}", "invalid")
        return value

    def objects(self, name: str, limit: int) -> "list[Fields]":
        items = self.get(name, list) or []
        if len(items) > limit or not all(isinstance(item, dict) for item in items):
            raise invalid(name, f"{name} must be a list of at most {limit} objects", "invalid")
        return [Fields(item) for item in items]
