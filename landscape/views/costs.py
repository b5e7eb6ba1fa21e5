"""Guesses at the seconds that a page takes for a scene, by which short jobs go first.

They are for one core and compiled code, and need only be right to a factor of three or so.
"""

from landscape.scenes.network import TABLE, NetworkScene
from landscape.scenes.scene import Scene
from landscape.text.errors import InputError

COMPILING = 1.5
MULTIPLICATIONS_A_SECOND = 5e8
EXPERIMENT = 5.0


def _operations(scene: Scene) -> int:
    """For the loss, its gradient and its Hessian."""
    tapes = scene.entry.tapes
    return len(tapes.together.operations) if tapes and tapes.together else 30


def _looks(scene: Scene) -> dict[int, int]:
    """How many times as much as GD each run asks of the surface in one step."""
    return {i: 1 if rule.acts_on == "coordinates" else 4 for i, rule in scene.optimizers.items()}


def race(scene: Scene) -> float:
    operations, looks = _operations(scene), _looks(scene)
    runs = sum(looks.values()) + scene.particles * looks.get(scene.focused or 0, 0) / 10
    stepping = 2e-8 * operations * scene.steps * runs if scene.formula or scene.particles else 0
    # A long formula tends to have many critical points, each of which takes longer to find.
    searching = 0.1 + (operations / 300) ** 2 if scene.formula else 0.01
    return searching + stepping + 0.1 * bool(scene.particles) + COMPILING * bool(scene.typed_rules)


def maps(scene: Scene) -> float:
    looks = _looks(scene).get(scene.focused or 0, 1)
    stepping = _operations(scene) / 30 * looks * min(scene.steps, 1000) / 500
    return race(scene) + COMPILING * bool(scene.formula) + max(stepping, 2.5)


def training(scene: NetworkScene, runs: float | None = None, passes: float = 0) -> float:
    """Of the scene's runs or of so many, and of further passes over the rows for each parameter."""
    if scene.data == TABLE:
        return COMPILING + scene.epochs * scene.width**2 / 1e5
    try:
        recipes = [*scene.recipes(scene.dataset(None)).values()]
    except InputError:
        recipes = []
    if not recipes:
        return 0.2
    runs, [one, *_] = len(recipes) if runs is None else runs, recipes
    work = (runs * (scene.epochs + one.intervals) + passes * one.size) * one.work
    return 0.2 + work / MULTIPLICATIONS_A_SECOND + 3e-5 * runs * one.updates


def analysis(scene: NetworkScene) -> float:
    """Of the pages that go on to Hessians or slices."""
    return COMPILING / 2 + training(scene, scene.seeds if scene.tab == "seeds" else 3, passes=10)
