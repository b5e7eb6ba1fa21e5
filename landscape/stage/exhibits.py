"""The whole payload of any page at once, for those who can wait for it."""

from collections import deque
from typing import cast

from landscape import jobs
from landscape.scenes.files import Exhibit
from landscape.scenes.network import Upload
from landscape.scenes.scene import Page, Scene
from landscape.stage import payload
from landscape.stage.boards import pages
from landscape.stage.terrain import Data, figures, terrain_key


def lane_for(scene: Scene) -> jobs.Lane:
    return jobs.FORMULAS if scene.formula else jobs.SURFACES


def content_of(exhibit: Exhibit, upload: Upload = None, bare: bool = False) -> Data:
    """A bare payload is for a player that keeps the surface, which is most of a whole one."""
    page, scene = exhibit
    if page not in pages.PAGES:
        own = cast(Page, page)
        result = payload.result(scene, own, terrain_key(scene) if bare else "")
        return result | payload.fixtures(scene, own) | {"figures": None if bare else figures(scene)}
    [latest] = deque(pages.contents(page, scene, upload), maxlen=1)
    return pages.result(page, scene, latest, pending=False, preview=False) | pages.fixtures(page)
