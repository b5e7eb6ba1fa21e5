"""What every kind of scene has: validation that names the bad field, and edits by path."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from landscape.runtime.settings import Setting
from landscape.text.errors import InputError

Seed = Annotated[int, Field(ge=0, lt=2**32)]
View = Literal["2d", "3d"]


def bounded(setting: Setting) -> Any:
    return Field(setting.default, ge=setting.limits[0], le=setting.limits[1])


class BaseScene(BaseModel):
    """Preset, link and socket message in one. Validation fills in every default.

    A link spells the fields in their order, and relies on `view` being the last.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    SUBJECT: ClassVar[str]
    """The field that says what the scene is about, and so which preset a link starts from."""
    TITLES: ClassVar[dict[str, str]]
    """That field's values."""
    STAYS: ClassVar[tuple[str, ...]] = ("view",)
    """The fields that choosing another subject or example leaves as they are."""

    version: Annotated[int, Field(ge=1, le=1)] = 1

    @property
    def subject(self) -> str:
        return getattr(self, self.SUBJECT)

    @classmethod
    def read(cls, data: Any, field: str | None = None) -> Self:
        """Validates plain data. The error names the first bad field, or else `field`."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise refusal(error, field) from None

    @classmethod
    def upgraded(cls, data: Any) -> Any:
        """What a link or a file holds, respelt where it would now mean something else."""
        return data

    def is_like(self, other: "BaseScene") -> bool:
        """Whether the two differ only in how they are looked at."""
        looks = {"view", "height", "equal_axes", "layers", "at", "home", "window"}
        return self.model_dump(exclude=looks) == other.model_dump(exclude=looks)

    def edited(self, path: str, value: Any) -> Self:
        """A copy with the value at a dotted path, such as "runs.0.lr", replaced."""
        data = self.model_dump(mode="json")
        *parents, last = path.split(".")
        try:
            holder = data
            for name in parents:
                holder = holder[_key(holder, name)]
            holder[_key(holder, last)] = value
        except (LookupError, TypeError, ValueError):
            raise InputError(f"{path:.60}: there is no such field") from None
        return self.read(data | self._consequences(path, data), path)

    def _consequences(self, path: str, data: dict[str, Any]) -> dict[str, Any]:
        """The other fields that must change with the one at `path`."""
        return {}


_REASONS = {
    "extra_forbidden": "there is no such field",
    "missing": "a value is missing",
    "int_parsing": "should be a whole number",
    "float_parsing": "should be a number",
}


def refusal(error: ValidationError, field: str | None = None) -> InputError:
    """Pydantic's first complaint, as "field: reason"."""
    first = error.errors(include_url=False)[0]
    field = field or ".".join(map(str, first["loc"])) or "message"
    reason = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return InputError(f"{field:.60}: {_REASONS.get(first['type'], reason)}")


def _key(holder: Any, name: str) -> Any:
    return int(name) if isinstance(holder, list) and name.isdecimal() else name
