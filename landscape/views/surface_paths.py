"""A board's surface and paths, in the form that the race page has them."""

from uuid import uuid4

import numpy as np

from landscape.figures.board import SurfacePaths
from landscape.surfaces.surface import Surface
from landscape.views.surfaces.grid import Data, drawn, marked


def scenery_data(surface_paths: SurfacePaths) -> Data:
    surface, axes, paths, frames = surface_paths
    runs = []
    for index, (_, points) in enumerate(paths):
        kept = points[np.isfinite(points).all(axis=1)]
        ended = None if len(kept) == len(points) else len(kept) - 1
        path = {"path": kept, "loss": surface.derivatives(kept).loss}
        runs.append({"index": index, **path, "divergedAt": ended, "ending": "diverged"})
    return still_data(surface, axes) | {"runs": runs, "frames": frames}


def still_data(surface: Surface, axes: tuple[str, str]) -> Data:
    key = surface.remember(_key)
    return {
        "grid": marked(surface, axes, log=True) | {"key": key, "shape": key, "overlays": []},
        # Plotly's figures take longer than all the rest, and a preview does without them.
        "figures": lambda: {"shape": key, **drawn(surface, axes, log=True)},
    }


def _key(_: Surface) -> str:
    return uuid4().hex
