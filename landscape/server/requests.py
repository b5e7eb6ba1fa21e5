"""The requests that a player may send. Each message is a list of them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from landscape.lessons.files import Title
from landscape.scenes.parts import MOST_RUNS
from landscape.text.catalogues import ENGLISH


class _Numbered(BaseModel):
    number: int = 0
    """The state that follows gives the number of the last request that was applied."""


class Open(_Numbered):
    """Replaces the scene with `scene`, or else with the link's, or the page's first example."""

    kind: Literal["open"]
    page: str
    link: str = ""
    scene: dict[str, Any] | None = None
    changes: str = ""
    """A visitor's changes to a slide's scene, as the fields of a link."""
    keep: dict[str, Any] = {}
    """Fields to carry over from the last scene, such as the view."""
    rules: Annotated[list[dict[str, Any]], Field(max_length=MOST_RUNS)] = []
    """Typed rules to carry over."""
    followed: str = ""
    """The typed rule whose run was in focus, and stays so."""
    restart: bool = True
    idle: bool = False
    """Nothing of the scene is shown, as behind the gallery, so nothing is computed."""


class Edit(_Numbered):
    kind: Literal["edit"]
    path: str
    value: Any = None
    dragged: bool = False


class TypeFormula(_Numbered):
    kind: Literal["formula"]
    text: str


class MoveEdge(_Numbered):
    """Moves one of the four ends of a formula's window."""

    kind: Literal["edge"]
    end: Annotated[int, Field(ge=0, le=3)]
    value: Annotated[float, Field(allow_inf_nan=False)]


class TypeRule(_Numbered):
    """With no text, the run becomes its own text; or past the last run, an example is added."""

    kind: Literal["rule"]
    run: int
    text: str | None = None


class SentFile(BaseModel):
    name: str
    data: str
    """In base64."""


class Upload(_Numbered):
    kind: Literal["upload"]
    file: SentFile | None


class ReadLecture(_Numbered):
    """Asks for a scene or lecture file's slides, checked and in the present format."""

    kind: Literal["read"]
    file: SentFile | None = None
    lecture: dict[str, Any] = {}
    """In the place of a file."""
    language: str = ENGLISH


class Export(_Numbered):
    """Asks for a file of the lecture, or with none of the scene."""

    kind: Literal["export"]
    format: str
    lecture: dict[str, Any] | None = None
    name: Annotated[str, Field(pattern=r"^[\w-]{0,80}$")] = ""
    title: Title = ""
    panel: Title = ""
    playhead: Annotated[int, Field(ge=0)] | None = None
    """Where playback has got to, which the scene knows only while it is paused."""
    answered: bool = False
    """A picture of a slide shows the answer to its question."""
    language: str = ENGLISH
    app: Annotated[str, Field(pattern=r"^(https?://[^\s?#]{1,500}/)?$")] = ""
    """The app's address, for the links in a deck."""


class CancelExport(_Numbered):
    kind: Literal["cancel"]


class Prepare(_Numbered):
    """Names a scene that will probably be opened next."""

    kind: Literal["prepare"]
    page: str
    scene: dict[str, Any]


class DrawThumbnail(_Numbered):
    kind: Literal["thumbnail"]
    key: str
    page: str
    scene: dict[str, Any]


class Retry(_Numbered):
    kind: Literal["retry"]


Request = (
    Open
    | Edit
    | TypeFormula
    | MoveEdge
    | TypeRule
    | Upload
    | ReadLecture
    | Export
    | CancelExport
    | Prepare
    | DrawThumbnail
    | Retry
)
REQUESTS: TypeAdapter[list[Request]] = TypeAdapter(
    Annotated[list[Annotated[Request, Field(discriminator="kind")]], Field(max_length=5000)]
)
