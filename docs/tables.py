"""Rewrites the docs' tables from the registries: `python -m docs.tables`."""

import re
from pathlib import Path

from landscape.experiments.catalogue import PAGES
from landscape.optim.base import RULES
from landscape.optim.schedules import SCHEDULES
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.surfaces.catalogue import SURFACES

DOCS = Path(__file__).parent


def table(*rows):
    head, *body = rows
    lines = [head, ["---"] * len(head), *body]
    return "".join(
        "| " + " | ".join(c.replace("|", r"\|") for c in line) + " |\n" for line in lines
    )


def defaults(settings):
    return ", ".join(f"{name}={setting.default:g}" for name, setting in settings.items())


def in_symbols(line):
    text = line.template.replace("^{n}", "ᵗ⁺¹").replace("{n}", "(t + 1)").replace("·", " ")
    return re.sub("[{}′]", "", text) + (f", {line.note}" if line.note else "")


def rule_row(rule):
    lecture, pytorch = (
        "<br>".join(in_symbols(line) for line in rule.equations if other not in line.when)
        for other in ("pytorch", "lecture")
    )
    call = f"`{rule.__name__}({defaults(rule.settings)})`"
    return call, f"`{rule.name}`", lecture, "the same" if pytorch == lecture else pytorch


def surface_row(name, entry):
    settings = f"<br>`{defaults(entry.settings)}`" if entry.settings else ""
    examples = ", ".join(SURFACE_PRESETS[preset].title for preset in SURFACE_PRESETS.on(name))
    return f"`{name}`{settings}", f"${entry.latex}$", entry.shows, examples


def experiment_row(page, one):
    knobs = ", ".join(f"{name}={knob.default!r}" for name, knob in one.knobs.items())
    control = next(iter(one.cases)).removeprefix("Control: ")
    return page.title(), f"{one.title}<br>`{one.name}`", one.about, f"`{knobs}`", control


TABLES = {
    "experiments": table(
        ("Page", "Experiment", "Set-up", "Settings", "Control"),
        *(experiment_row(page, one) for page, all_ in PAGES.items() for one in all_),
    ),
    "rules": table(("Python", "In links", "Lecture", "PyTorch"), *map(rule_row, RULES.values())),
    "schedules": table(
        ("Name", "Rate at update t", "Settings"),
        *((f"`{name}`", s.equation, defaults(s.settings)) for name, s in SCHEDULES.items()),
    ),
    "surfaces": table(
        ("Name", "Loss", "Shows", "Examples"), *map(surface_row, SURFACES, SURFACES.values())
    ),
}


def refreshed(text):
    marked = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda match: match[1] + TABLES[match[2]] + match[3], text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
