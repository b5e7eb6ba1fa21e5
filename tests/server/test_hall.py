"""Many visitors on one server. benchmarks/hall.py has the times."""

import asyncio

from tests.support.session import Session


def test_each_of_many_visitors_keeps_its_own_scene_and_is_sent_its_surface_once(address):
    async def visit(number):
        async with Session(address) as visitor:
            await visitor.open("surface=bowl")
            first = visitor.grid["shape"]
            for step in (1, 2):
                payload = await visitor.edit("rate_scale", step / number, dragged=True)
            assert payload["scene"]["rate_scale"] == 2 / number
            assert visitor.messages.count("grid") == 1
            await visitor.edit("settings.rotation", number)
            assert visitor.grid["shape"] != first

    async def hall():
        await asyncio.gather(*map(visit, range(1, 13)))

    asyncio.run(hall())


def test_a_race_is_judged_while_others_wait_for_long_trainings(address):
    async def hall():
        async with Session(address) as one, Session(address) as two, Session(address) as racer:
            for seed, hog in enumerate((one, two)):
                query = f"data=digits&width=64&batch=0&epochs=2000&runs.0.rule=adam&seed={seed}"
                await hog.ask("open", page="train", link=query)
                await hog.until(
                    lambda hog=hog: hog.progress and hog.progress["doing"] == "Training"
                )
            assert len((await racer.open("settings.sample_y=0.77"))["runs"]) == 5
            await one.send("view", "3d")
            await one.until(lambda: one.state["acknowledged"] == 2 and one.progress)
            assert not one.progress["done"]

    asyncio.run(hall())
