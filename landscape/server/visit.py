"""The scene that one connection has open, and what each request does to it."""

import contextlib
import os
from base64 import b64decode
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from landscape.export.web.addresses import is_on_the_site
from landscape.lessons import files
from landscape.lessons.files import Lecture, as_lecture
from landscape.player.assets import SITE_ADDRESS
from landscape.runtime.checks import checked_choice
from landscape.scenes.base import refusal
from landscape.scenes.network import TABLE, TableFile, Upload
from landscape.scenes.parts import RaceScene
from landscape.scenes.scene import Scene
from landscape.server import formula_edits, requests, work
from landscape.server.jobs import Work
from landscape.server.rule_edits import with_rule_text, with_rules
from landscape.text.catalogues import LANGUAGES
from landscape.text.errors import InputError
from landscape.text.messages import tr, with_semicolons
from landscape.views.page_scene import PageScene
from landscape.views.registry import OPENING_PAGE, PAGES
from landscape.views.state import PageState, RuleMistake
from landscape.views.surfaces.sidebar import formula_box


class Visit:
    """The browser keeps all that it needs to rebuild this on a new connection."""

    def __init__(self) -> None:
        self.page, self.scene = PageScene.linked(OPENING_PAGE, "")[0]
        self.idle = False
        self.upload: Upload = None
        self.upcoming: PageScene | None = None
        self.export: Work | None = None
        """A file that has been asked for, until it is sent or cancelled."""
        self.thumbnail: tuple[str, Work] | None = None
        """The same for a slide's small picture, with the player's name for it."""
        self.formula_mistake: tuple[str, str] | None = None
        """A formula that could not be read, and why. It stays in its box to be mended."""
        self.rule_mistake: RuleMistake | None = None
        self.acknowledged = 0
        self.restart, self.notice, self.added = True, "", ""
        """The player is told each of these once."""

    @property
    def shown(self) -> PageScene | None:
        return None if self.idle else PageScene(self.page, self.scene)

    def receive(self, message: str | bytes) -> list[requests.Request]:
        """Applies each request of a message, or leaves a notice of why it cannot be."""
        try:
            received = requests.REQUESTS.validate_json(message)
        except ValidationError as error:
            reason = refusal(error).message
            self.notice = tr("That message was not understood. {reason}.", reason=reason)
            return []
        for request in received:
            self.acknowledged = max(self.acknowledged, request.number)
            try:
                self._apply(request)
            except InputError as error:
                self.notice = (
                    tr("Nothing was added: {reason}.", reason=error.message)
                    if request.kind == "read"
                    else tr("That change was not made. {reason}.", reason=error.message)
                )
        return received

    def _apply(self, request: requests.Request) -> None:
        match request, self.scene:
            case requests.Open(), _:
                self._open(request)
            case requests.Edit(path=path, value=value), _:
                self.scene = self.scene.edited(path, value)
                self.rule_mistake = None if path == "runs" else self.rule_mistake
            case requests.TypeFormula(text=text), Scene(formula=str()):
                self._type_formula(text)
            case requests.MoveEdge(end=end, value=value), Scene(formula=str()):
                self.scene = formula_edits.with_edge(self.scene, end, value)
            case requests.TypeRule(run=run, text=text), RaceScene():
                self._type_rule(run, text)
            case requests.Upload(file=file), _:
                self.upload = TableFile(file.name, _decoded(file)) if file else None
                self.restart = True
            case requests.ReadLecture(file=file, lecture=lecture, language=language), _:
                read = files.read(_decoded(file)) if file else files.lecture_of(lecture)
                self.added = as_lecture(
                    read, checked_choice("language", language, LANGUAGES)
                ).saved()
            case requests.Export(), _:
                self.export = self._export_work(request)
            case requests.CancelExport(), _:
                self.export = None
            case requests.Prepare(page=page, scene=scene), _:
                # Opening a damaged scene says what is wrong with it.
                with contextlib.suppress(InputError):
                    self.upcoming = PageScene.read(page, scene)
            case requests.DrawThumbnail(key=key, page=page, scene=scene), _:
                with contextlib.suppress(InputError):
                    self.thumbnail = key, work.thumbnail(PageScene.read(page, scene), self.upload)

    def _open(self, request: requests.Open) -> None:
        # A scene that is refused must not leave the last one on show in its place.
        self.idle, self.restart, self.upcoming = True, request.restart, None
        self.formula_mistake = self.rule_mistake = None
        problems: list[str] = []
        if request.scene is None:
            opened, problems = PageScene.linked(request.page, request.link)
        else:
            opened, problems = PageScene.read(request.page, request.scene).changed(request.changes)
        page, scene = opened.edited(request.keep)
        if request.rules and isinstance(scene, RaceScene):
            scene = with_rules(scene, request.rules, request.followed)
        self.page, self.scene, self.idle = page, scene, request.idle
        if problems:
            more = tr("and {count} more", count=len(problems) - 4) if len(problems) > 4 else ""
            self.notice = tr(
                "This link is damaged, so defaults fill in. {problems}.",
                problems=with_semicolons([*problems[:4], more]),
            )

    def _type_formula(self, text: str) -> None:
        try:
            self.scene = formula_edits.with_formula(self.scene, text)
            self.restart, self.formula_mistake = True, None
        except InputError as error:
            reason = tr("{reason}. The last good surface stays.", reason=error.message)
            self.formula_mistake = text, reason

    def _type_rule(self, run: int, text: str | None) -> None:
        try:
            self.scene, self.rule_mistake = with_rule_text(self.scene, run, text), None
        except InputError as error:
            if text is None:
                raise
            reason = tr("The last good rule stays: {reason}.", reason=error.message)
            self.rule_mistake = RuleMistake(run, text, reason, getattr(error, "at", None))

    def _export_work(self, asked: requests.Export) -> Work:
        source: PageScene | Lecture = PageScene(self.page, self.scene)
        if asked.lecture is not None:
            source = files.lecture_of(asked.lecture)
        elif asked.playhead is not None:
            source = PageScene(self.page, self.scene.edited("playhead", asked.playhead))
        options: dict[str, Any] = asked.model_dump(include={"title", "panel", "app", "answered"})
        options |= {"language": checked_choice("language", asked.language, LANGUAGES)}
        options |= {"site": os.environ.get(SITE_ADDRESS, "")}
        name = asked.name or f"{self.scene.subject}-{self.page}"
        return work.exporting(source, asked.format, name, self.upload, **options)

    def for_player(self) -> PageState:
        state = PAGES[self.page].state(self.scene)
        controls, heading = state.controls, state.controls.heading
        if self.formula_mistake:
            text, reason = self.formula_mistake
            heading = replace(heading, formula=formula_box(text), about=reason, mistake=True)
        if self.upload and self.scene.subject == TABLE:
            # Until a worker has read the table, and its payload brings the rest.
            heading = replace(heading, about=tr("Reading “{name:.80}”.", name=self.upload.name))
            controls = replace(controls, incomplete=True)
        state = replace(
            state,
            controls=replace(controls, heading=heading),
            rule_mistake=self.rule_mistake,
            idle=self.idle,
            on_the_site=is_on_the_site(PageScene(self.page, self.scene)),
            added=self.added,
            acknowledged=self.acknowledged,
            restart=self.restart,
            notice=self.notice,
        )
        self.restart, self.notice, self.added = False, "", ""
        return state


def _decoded(file: requests.SentFile) -> bytes:
    try:
        return b64decode(file.data)
    except ValueError:
        raise InputError(tr("the file did not arrive whole")) from None
