"""What every kind of scene has: validation that names the bad field, and edits by path."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from landscape.runtime.settings import Setting
from landscape.text.errors import InputError
from landscape.text.messages import tr

VERSION = 2
"""Of the links and files that are written. `migration` reads the earlier one."""
Seed = Annotated[int, Field(ge=0, lt=2**32)]
View = Literal["2d", "3d"]
Camera = tuple[
    Annotated[float, Field(ge=-3.15, le=3.15)],
    Annotated[float, Field(ge=0.02, le=1.55)],
    Annotated[float, Field(ge=0.95, le=5)],
]
"""The 3D view's azimuth and elevation in radians, and its distance."""
DISPLAY = "view", "panels", "eigenvalues", "along", "playhead", "camera"
"""The fields that change what is drawn, and nothing that is computed."""
Panels = Annotated[
    tuple[Annotated[str, Field(pattern=r"^[\w-]{1,80}$")], ...], Field(max_length=20)
]
"""Those that are shown, by name. With none, or one that the page lacks, it shows its usual."""


def bounded(setting: Setting) -> Any:
    return Field(setting.default, ge=setting.limits[0], le=setting.limits[1])


class BaseScene(BaseModel):
    """The base of every scene, which presets, links and socket messages all hold.

    Validation fills in every default.

    A link spells the fields in their order, and relies on `view` being the last.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    SUBJECT: ClassVar[str]
    """The field that says what the scene is about, and so which preset a link starts from."""
    TITLES: ClassVar[dict[str, str]]
    """That field's values."""
    STAYS: ClassVar[tuple[str, ...]] = "view", "eigenvalues", "camera"
    """The fields that choosing another subject or example leaves as they are."""

    version: Annotated[int, Field(ge=VERSION, le=VERSION)] = VERSION
    playhead: Annotated[int, Field(ge=0, le=50_000)] | None = None
    """The frame at which it is paused. With none it plays from the start."""
    camera: Camera | None = None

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

    def is_like(self, other: "BaseScene") -> bool:
        """Tells whether the two differ only in how they are looked at."""
        looks = {*DISPLAY, "height", "equal_axes", "layers", "at", "home", "window"}
        return self.model_dump(exclude=looks) == other.model_dump(exclude=looks)

    @property
    def is_timed(self) -> bool:
        """Whether its result holds times, which are of one moment on one machine."""
        return False

    def without_display(self) -> Self:
        """Returns a copy with the default display, so that one result serves every display."""
        fields = type(self).model_fields
        return self.model_copy(update={k: fields[k].default for k in DISPLAY if k in fields})

    def edited(self, path: str, value: Any) -> Self:
        """Returns a copy with the value at a dotted path, such as "runs.0.lr", replaced."""
        data = self.model_dump(mode="json")
        *parents, last = path.split(".")
        try:
            holder = data
            for name in parents:
                holder = holder[_key(holder, name)]
            holder[_key(holder, last)] = value
        except (LookupError, TypeError, ValueError):
            raise InputError(tr("{path:.60}: there is no such field", path=path)) from None
        return self.read(data | self._consequences(path, data), path)

    def _consequences(self, path: str, data: dict[str, Any]) -> dict[str, Any]:
        """Returns the other fields that must change with the one at `path`."""
        return {}


def _reason(error: ErrorDetails) -> str:
    """Says what is wrong in words that can be translated, or failing that in Pydantic's English."""
    kind, facts = error["type"], error.get("ctx", {})
    if isinstance(raised := facts.get("error"), InputError):
        return raised.message
    limit = next(iter(facts.values()), "")
    limit = f"{limit:.12g}" if isinstance(limit, float) else limit
    least, most = facts.get("min_length"), facts.get("max_length")
    whole, number = tr("should be a whole number"), tr("should be a number")
    return {
        "extra_forbidden": tr("there is no such field"),
        "missing": tr("a value is missing"),
        **dict.fromkeys(("int_parsing", "int_from_float", "int_type"), whole),
        **dict.fromkeys(("float_parsing", "float_type"), number),
        **dict.fromkeys(("bool_parsing", "bool_type"), tr("should be true or false")),
        **dict.fromkeys(("list_type", "tuple_type"), tr("should be a list")),
        **dict.fromkeys(("dict_type", "model_type"), tr("should be a set of named fields")),
        "string_pattern_mismatch": tr("should be a name of letters, digits and hyphens"),
        "string_type": tr("should be text"),
        "finite_number": tr("should be a finite number"),
        "greater_than_equal": tr("should be greater than or equal to {limit}", limit=limit),
        "less_than_equal": tr("should be less than or equal to {limit}", limit=limit),
        "less_than": tr("should be less than {limit}", limit=limit),
        "literal_error": tr("should be one of {options}", options=str(limit).replace(" or ", ", ")),
        "string_too_long": tr("should have at most {limit} characters", limit=most),
        "too_long": tr("should have at most {limit} items", limit=most),
        "too_short": tr("should have {limit} or more items", limit=least),
    }.get(kind, error["msg"])


def refusal(error: ValidationError, field: str | None = None) -> InputError:
    """Turns Pydantic's first complaint into an InputError that reads "field: reason"."""
    first = error.errors(include_url=False)[0]
    field = field or ".".join(map(str, first["loc"])) or tr("message")
    return InputError(tr("{field:.60}: {reason}", field=field, reason=_reason(first)))


def _key(holder: Any, name: str) -> Any:
    return int(name) if isinstance(holder, list) and name.isdecimal() else name
