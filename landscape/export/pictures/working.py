"""One update's equations with its numbers in them. The twin of player/controls/equations.js."""

import re

import numpy as np

from landscape.scenes.scene import Scene
from landscape.text.numbers import number, raised
from landscape.views.payload import Payload, RunData


def worked(payload: Payload, run: RunData, step: int, coordinate: int) -> list[tuple[str, str]]:
    """Writes each equation that is in force twice: in symbols, and with numbers."""
    assert isinstance(payload.scene, Scene)
    values = _values(payload, payload.scene, run, step, coordinate)

    def holds(term: str) -> bool:
        value = values.get(term.removeprefix("!"))
        return value is None or bool(value) != term.startswith("!")

    lines = payload.scene.runs[run.index].kind.equations
    in_force = [line.template for line in lines if all(map(holds, line.when.split()))]
    return [(_in_symbols(template), _in_numbers(template, values)) for template in in_force]


def _in_symbols(template: str) -> str:
    spelt = template.replace("^{n}", "ᵗ⁺¹").replace("{n}", "(t + 1)")
    return re.sub("[{}′]", "", spelt).replace("·", " ")


def _in_numbers(template: str, values: dict[str, float]) -> str:
    def written(found: re.Match[str]) -> str:
        # Settings keep all their digits, since 1 − 0.99999 must not read as 1 − 1.
        text = number(values.get(found[1], np.nan), 9 if found[1][0] in "βαn" else 4)
        return f"({text})" if re.search("[−×]", text) else text

    name, right = re.split(" [←=] ", template)[:2]
    filled = re.sub(r"\{(.+?)\}", written, right).replace("·", " × ")
    working = re.sub(r"\^(\d+)(?![\d.])", lambda found: raised(int(found[1])), filled)
    value = number(values.get(name, np.nan), 4)
    return f"= {value}" if working == value else f"= {working} = {value}"


def _values(
    payload: Payload, scene: Scene, run: RunData, step: int, coordinate: int
) -> dict[str, float]:
    own, at, inner = scene.runs[run.index], (step, coordinate), run.inner
    values = {name: getattr(own, name) for name in own.kind.settings}
    values |= {name: scene.convention == name for name in ("lecture", "pytorch")}
    values |= {"θ′": run.path[at], "θ": run.path[at] + inner["step"][at], "t": step, "n": step + 1}
    values |= dict(zip(("g₁", "g₂"), inner["gradient"][step], strict=True), g=inner["gradient"][at])
    values |= {spec.symbol: values[k] for k, spec in own.kind.settings.items() if spec.symbol}
    for field, symbol in own.kind.symbols.items():
        if field in own.kind.state and field in inner:
            values[symbol] = inner[field][at]
            values[f"{symbol}′"] = inner[field][step - 1, coordinate] if step else 0
    values["η"] = run.lr * (1 if payload.factors is None else payload.factors[step])
    if own.rule == "adagrad":
        values["ε"] = run.epsilon
    return {name: float(value) for name, value in values.items()}
