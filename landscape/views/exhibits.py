"""The whole payload of any page at once, for those who can wait for it."""

from collections import deque
from typing import cast

from landscape.runtime import jobs
from landscape.scenes.files import PageScene
from landscape.scenes.network import Upload
from landscape.scenes.scene import Page, Scene
from landscape.views import pages, payload
from landscape.views.surfaces import maps
from landscape.views.surfaces.grid import Data, grid_key


def lane_for(scene: Scene) -> jobs.Lane:
    return jobs.FORMULAS if scene.formula else jobs.SURFACES


def content_of(page_scene: PageScene, upload: Upload = None, bare: bool = False) -> Data:
    """A bare payload is for a player that keeps the grid."""
    page, scene = page_scene
    if page not in pages.PAGES:
        result = payload.result(scene, cast(Page, page), grid_key(scene) if bare else "")
        atlas = maps.atlas(result["mapKey"]) if page == "maps" else None
        return result | payload.fixtures(scene) | {"atlas": atlas}
    [latest] = deque(pages.contents(page, scene, upload), maxlen=1)
    return pages.result(page, scene, latest, pending=False, preview=False) | pages.fixtures(page)
