"""Files and links as users have stored them."""

from pathlib import Path

# Files of a released version must open in every later release. Add fixtures; never edit one.
FIXTURES = Path(__file__).parents[1] / "fixtures"
SCENE, LECTURE = ((FIXTURES / f"{kind}-1.json").read_text("utf-8") for kind in ("scene", "lecture"))


# Links of format version 1 must open unchanged in every later release. Never edit these.
VERSION_1 = (
    "version=1&surface=bowl&settings.condition=12.5&settings.rotation=-30&start=-3.25,1e-05"
    "&steps=321&convention=pytorch&rate_scale=0.5"
    "&runs.0.rule=gd&runs.0.on=0&runs.0.lr=0.02"
    "&runs.1.rule=momentum&runs.1.on=1&runs.1.lr=0.03&runs.1.beta=0.5"
    "&runs.2.rule=adagrad&runs.2.on=1&runs.2.lr=0.4"
    "&runs.3.rule=rmsprop&runs.3.on=1&runs.3.lr=0.05&runs.3.alpha=0.8"
    "&runs.4.rule=adam&runs.4.on=1&runs.4.lr=0.06&runs.4.beta1=0.7&runs.4.beta2=0.95"
    "&equal_axes=0&height=linear&view=3d"
)
