from concurrent.futures import wait
from threading import Event

import pytest

from landscape.runtime import progress
from landscape.runtime.jobs import Watcher, finished


def gated():
    """Work that yields once, and reports its progress when the gate opens."""
    began, gate = Event(), Event()

    def work():
        yield "part"
        began.set()
        gate.wait(30)
        progress.report("Working", 0.5)
        yield "whole"

    return work, began, gate


def test_a_change_of_settings_stops_the_work_at_its_next_report():
    (work, began, gate), visitor = gated(), Watcher()
    old = visitor.watch("old", work)
    began.wait(30)
    assert finished(visitor.watch("new", lambda: iter(["other"])), 30)
    gate.set()
    wait([old.future], 30)
    assert (old.stopped, old.latest, finished(old, 0)) == (True, "part", False)
    assert finished(visitor.watch("old", work), 30)


def test_equal_requests_share_a_job_that_lives_while_anyone_watches():
    (work, began, gate), first, second = gated(), Watcher(), Watcher()
    job = first.watch("shared", work)
    began.wait(30)
    assert second.watch("shared", work) is job
    first.watch("elsewhere", lambda: iter([]))
    gate.set()
    assert finished(job, 30)
    assert (job.latest, job.doing, job.share) == ("whole", "Working", 0.5)


def test_a_fault_in_the_work_reaches_whoever_waits():
    visitor = Watcher()
    with pytest.raises(ZeroDivisionError):
        finished(visitor.watch("fault", lambda: iter([1 / 0])), 30)


def test_a_job_that_raised_is_tried_again_while_it_is_still_watched():
    visitor, bystander, divisors = Watcher(), Watcher(), [2, 0]

    def work():
        yield 1 / divisors.pop()

    job = visitor.watch("passing fault", work)
    assert bystander.watch("passing fault", work) is job
    with pytest.raises(ZeroDivisionError):
        finished(job, 30)
    assert finished(again := visitor.watch("passing fault", work), 30)
    assert again.latest == 0.5
