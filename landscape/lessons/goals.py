"""What an exercise asks of a race. player/slides/goal.js checks the same conditions."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from landscape.scenes.parts import MOST_RUNS
from landscape.scenes.scene import MOST_STEPS, Scene
from landscape.surfaces.race import race


class Goal(BaseModel):
    """Conditions on the run in focus, all of which must hold."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    ends: Literal[
        "minimum", "saddle", "maximum", "plateau", "oscillating", "moving", "diverged"
    ] = "minimum"
    within: Annotated[int, Field(ge=0, le=MOST_STEPS)] | None = None
    """The latest step of its verdict."""
    lowest: bool = False
    """It must reach the window's lowest minimum."""
    overshoots: bool | None = None
    """It must overshoot, or must not."""
    before: Annotated[int, Field(ge=0, lt=MOST_RUNS)] | None = None
    """A run, by its place in the scene, which must not have reached a minimum by then."""

    def is_met(self, scene: Scene) -> bool:
        rules = scene.optimizers
        if scene.focused is None or self.before not in (None, *rules):
            return False
        chosen = [rules[index] for index in (scene.focused, self.before) if index is not None]
        runs = race(scene.whole_surface(), scene.start, scene.steps, chosen, **scene.options)
        own, *rivals = (run.outcome for run in runs)
        step = float("inf") if own.step is None else own.step
        return (
            own.kind == self.ends
            and (self.within is None or step <= self.within)
            and (own.lowest or not self.lowest)
            and self.overshoots in (None, own.overshoots)
            and all(rival.kind != "minimum" or step < (rival.step or 0) for rival in rivals)
        )
