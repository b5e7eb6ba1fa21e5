"""The thresholds and the sentences of verdicts, which Python and the player both judge by.

Lengths are in windows. docs/verdicts.md states the criteria in words.
"""

from dataclasses import dataclass

from landscape.surfaces.settle import SHRINK, STILL, TRUST
from landscape.text.messages import Message, tr


@dataclass(frozen=True)
class Criteria:
    shortest_tail: int = 21
    tail_parts: int = 5
    """The tail is the last of this many parts of a run."""

    near_share: float = 0.01
    """A run has arrived within this share of its farthest distance, kept between the next two."""
    least_near: float = 1e-5
    most_near: float = 5e-3
    stay_at_minimum: float = 0.02
    stay_elsewhere: float = 0.1
    """The share of its steps for which it must have stayed."""

    far: float = 10
    growth: float = 1.001
    fast_growth: float = 1.5
    """The longest step of the last quarter, against the longest before it."""
    at_limit: float = 1e-9
    """A rate this close to the stability limit is at it."""
    steady_fall: float = 0.99
    """On a ray with no bottom, each doubling of the distance gives this much of the last drop."""

    visible_swing: float = 2e-4
    lasting_bounce: float = 0.9
    """The longest step of the tail's second half, against that of its first."""
    last_bounce: float = 0.1
    trend: float = 0.02
    off_centre: float = 0.5
    off_kink: float = 1.1
    """How far the swings' middle may be from their critical point, in swings."""
    same_point: float = 1e-4

    plateau_reach: float = 0.05
    level_loss: float = 1e-6
    level_slope: float = 1e-12
    """On a plateau, the change over that reach is under this share of the relief."""
    decayed_rate: float = 0.02
    held_step: float = 0.01
    """The last rate and the last step, against the largest."""

    same_loss: float = 1e-9
    """As a share of the relief."""
    crossings: int = 3
    """A run that crosses its minimum this often overshoots."""
    least_crossing: float = 1e-13
    """A smaller offset, against the point's own size, is rounding error."""

    trust: float = TRUST
    shrink: float = SHRINK
    still: float = STILL
    """These three end Newton's method, as in `settle`."""


CRITERIA = Criteria()

SENTENCES = {
    "rule undefined": tr("Stopped at step {step}, where the rule's own step is undefined."),
    "loss undefined": tr("Stopped at step {step}, where the loss or its slope is undefined."),
    "diverged": tr("Diverged at step {step}."),
    "diverged because": tr("Diverged at step {step}: {cause}."),
    "falling": tr("the loss keeps falling"),
    "bottomless": tr("the surface has no bottom"),
    "at limit": tr("rate {rate} is at the stability limit {limit} {where}"),
    "above limit": tr("rate {rate} is above the stability limit {limit} {where}"),
    "at step": tr("at step {index}"),
    "at start": tr("at the start"),
    "there": tr("there"),
    "jittering": tr("Jittering"),
    "oscillating": tr("Oscillating"),
    "swings around": tr("{motion} around {place}{trend}."),
    "swings": tr("{motion}{trend}; it ends {where}."),
    "growing": tr(", the swings growing"),
    "dying down": tr(", dying down"),
    "reached": tr("Reached {place} at step {step}"),
    "stayed": tr("Stayed at {place}"),
    "inconclusive": tr("{arrival}; the Hessian is inconclusive."),
    "stalled": tr("Stalled at {place} from step {step}."),
    "on kink": tr("Came to rest at {place}, on a kink, where there is no Hessian."),
    "on plateau": tr("Stalled on a plateau at {place}, where ‖g‖ is {slope}."),
    "never moved": tr("Never moved from {place}, where ‖g‖ is {slope}: {cause}."),
    "at rest": tr("Came to rest {where}, where ‖g‖ is {slope}: {cause}."),
    "moving": tr("Still moving at the last step, {where}; ‖g‖ {slope}."),
    "zigzag": tr("Still moving in a zigzag at the last step, {where}; ‖g‖ {slope}."),
    "no step found": tr("no step that its line search tries lowers the loss enough"),
    "zero step": tr("its step is zero there"),
    "decayed": tr("its rate has decayed"),
    "held": tr("weight decay holds it"),
    "outside": tr("outside the window"),
    "at place": tr("at {place}"),
    "at kink": tr("at the kink {place}"),
    "local minimum": tr("the local minimum {place}"),
    "minimum": tr("the minimum {place}"),
    "maximum": tr("the maximum {place}"),
    "saddle": tr("the saddle {place}"),
    "degenerate": tr("the flat point {place}"),
    "minimum on curve": tr("the valley of minima at {place}"),
    "maximum on curve": tr("the ridge of maxima at {place}"),
    "degenerate on curve": tr("the flat point at {place}"),
}


def say(name: str, **values: object) -> str:
    """Fills in one of `SENTENCES`."""
    template = SENTENCES[name]
    assert isinstance(template, Message)
    return tr(template.key, **values)
