"""Runs one race on the server and in the player, so that tests can compare them."""

from landscape.views.registry import PAGES
from landscape.views.wire import pack
from tests.support.node import in_node
from tests.support.session import unpack


def in_browser(scenes, page="race", known=None):
    """Without `known`, the player has the tapes and no result of the server's."""
    state = PAGES[page].state(scenes[0])
    return in_node("results", state=state, payload=known, scenes=scenes)


def from_server(scene, page="race"):
    return unpack(pack(PAGES[page].final_payload(scene)))
