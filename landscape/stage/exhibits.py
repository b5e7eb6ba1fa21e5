"""The whole payload of any page at once, for those who can wait for it."""

from collections import deque
from typing import cast

from landscape import jobs
from landscape.scenes.files import Exhibit
from landscape.scenes.network import Upload
from landscape.scenes.scene import Page, Scene
from landscape.stage import payload
from landscape.stage.boards import pages
from landscape.stage.terrain import Data


def lane_for(scene: Scene) -> jobs.Lane:
    return jobs.FORMULAS if scene.formula else jobs.SURFACES


def content_of(exhibit: Exhibit, upload: Upload = None) -> Data:
    page, scene = exhibit
    if page not in pages.PAGES:
        own = cast(Page, page)
        return payload.result(scene, own) | payload.fixtures(scene, own)
    [latest] = deque(pages.contents(page, scene, upload), maxlen=1)
    return pages.result(page, scene, latest, pending=False, preview=False) | pages.fixtures(page)
