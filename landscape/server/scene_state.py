"""One visitor's scene on one page, and the only place where it changes."""

from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl

from landscape.runtime.settings import choose
from landscape.scenes.base import DISPLAY
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.links import read_link, write_link
from landscape.scenes.network import TABLE
from landscape.scenes.parts import RaceScene
from landscape.scenes.scene import FORMULA, LINE, Scene
from landscape.server import formula_edits
from landscape.server.rule_edits import with_rule_text
from landscape.text.errors import InputError
from landscape.text.messages import tr, with_semicolons
from landscape.views.files import PageScene
from landscape.views.page import Page
from landscape.views.registry import PAGES
from landscape.views.state import PageState, RuleMistake
from landscape.views.surfaces.sidebar import formula_box

History = dict[str, str]
"""The link of each subject's scene as the visitor left it, the latest last."""


@dataclass
class SceneState:
    page: Page
    scene: Any
    history: History = field(default_factory=dict)
    notice: str = ""
    """What went wrong, until the player has been told."""
    restart: bool = True
    untouched: bool = False
    """The page chose this scene, and the visitor has not changed it."""
    rejected: tuple[str, str] | None = None
    """A formula that could not be read, and why. It stays in its box to be mended."""
    rule_mistake: RuleMistake | None = None

    @classmethod
    def opened(cls, page: Page, query: dict[str, str], history: History) -> "SceneState":
        """The link gives the scene; or else the history does, or the page's first example."""
        presets = page.presets
        state = cls(page, presets[presets.first_for(page.name)].scene, history)
        subject, own = presets.kind.SUBJECT, state.scene.subject
        earlier = [link for key, link in history.items() if key.startswith(f"{subject}=")]
        if list(query) == ["example"] and query["example"] in presets:
            state.scene = presets[query["example"]].scene
        elif query:
            state._follow({subject: own} | query if subject == "experiment" else query)
        elif earlier:
            state.scene = state._read(earlier[-1])
        state.untouched = not (query or earlier)
        # Each experiment belongs to one page.
        if subject == "experiment" and (home := presets[state.scene.subject].page) != page.name:
            if query.get(subject) == state.scene.subject:
                state.notice = tr(
                    "That link's experiment waits on the page “{title}”.", title=PAGES[home].title
                )
            visited = [state._read(link).subject for link in earlier]
            state.apply("subject", [own, *(n for n in visited if presets[n].page == page.name)][-1])
        return state

    def _follow(self, query: dict[str, str]) -> None:
        self.scene, problems = read_link(query, self.page.presets)
        if problems:
            more = tr("and {count} more", count=len(problems) - 4) if len(problems) > 4 else ""
            shown = with_semicolons([*problems[:4], more])
            self.notice = tr(
                "This link is damaged, so defaults fill in. {problems}.", problems=shown
            )

    def _read(self, link: str) -> Any:
        return read_link(dict(parse_qsl(link, keep_blank_values=True)), self.page.presets)[0]

    def leave(self) -> None:
        if not self.untouched:
            key = f"{self.scene.SUBJECT}={self.scene.subject}"
            self.history.pop(key, None)
            self.history[key] = write_link(self.scene.model_copy(update={"playhead": None}))

    def apply(self, path: str, value: Any) -> None:
        """Raises InputError, and then changes nothing."""
        presets = self.page.presets
        match path.split("."), value, self.scene:
            case ["example"], _, _:
                self._load(presets[choose("example", value, presets)].scene)
            case ["subject"], _, _:
                self._choose(choose(self.scene.SUBJECT, value, self.scene.TITLES))
            case ["typed"], str(), Scene(formula=str()):
                self._type(value)
            case ["edge", "0" | "1" | "2" | "3" as end], int() | float(), Scene(formula=str()):
                self.scene = formula_edits.with_edge(self.scene, int(end), value)
            case _:
                self.edit(path, value)
        self.untouched &= path in DISPLAY

    def edit(self, path: str, value: Any) -> None:
        """What a slide allows too."""
        match path, value, self.scene:
            case "rule_text", {"run": int(run), "text": str() | None as text}, RaceScene():
                try:
                    self.scene, self.rule_mistake = with_rule_text(self.scene, run, text), None
                except InputError as error:
                    if text is None:
                        raise
                    reason = tr("{reason:upper}. The last good rule stays.", reason=error.message)
                    self.rule_mistake = RuleMistake(run, text, reason, getattr(error, "at", None))
            case _:
                self.scene = self.scene.edited(path, value)
                self.rule_mistake = None if path == "runs" else self.rule_mistake

    def _choose(self, subject: str) -> None:
        """What a visitor has made is taken up again. Any other subject starts afresh."""
        presets, link = self.page.presets, self.history.get(f"{self.scene.SUBJECT}={subject}")
        made = subject in (FORMULA, LINE, TABLE) or isinstance(self.scene, ExperimentScene)
        self._load(self._read(link) if link and made else presets[presets.on(subject)[0]].scene)

    def _load(self, scene: Any) -> None:
        self.leave()
        self.scene = scene.model_copy(update=self.scene.model_dump(include=set(scene.STAYS)))
        self.restart, self.rejected, self.rule_mistake = True, None, None

    def _type(self, text: str) -> None:
        try:
            self.scene = formula_edits.with_formula(self.scene, text)
            self.restart, self.rejected = True, None
        except InputError as error:
            self.rejected = text, tr("{reason}. The last good surface stays.", reason=error.message)

    @property
    def shown(self) -> PageScene | None:
        return PageScene(self.page.name, self.scene)

    @property
    def upcoming(self) -> PageScene | None:
        """What the visitor will probably ask for next."""
        return None

    def for_player(self) -> PageState:
        state = replace(self.page.state(self.scene), rule_mistake=self.rule_mistake)
        if not self.rejected:
            return state
        text, reason = self.rejected
        box = formula_box(text)
        heading = replace(state.controls.heading, formula=box, about=reason, mistake=True)
        return replace(state, controls=replace(state.controls, heading=heading))
