"""Optimizers race across a surface."""

from landscape.ui import race, sidebar, stage

desk = race.open_desk()
stage.take_edits(desk)
sidebar.take_edits(desk)
sidebar.draw(desk)

race.heading(desk.scene)
stage.draw(desk)
race.critical_table(desk.scene)
