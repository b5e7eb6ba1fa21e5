"""Sends a player's requests to a visit, with no socket between them."""

import json
from base64 import b64encode

from landscape.server.visit import Visit


def request(kind, **fields):
    return {"kind": kind, **fields}


def as_request(one):
    """A pair of a path and a value stands for an edit."""
    if isinstance(one, dict):
        return one
    return request("edit", **dict(zip(("path", "value", "dragged"), one, strict=False)))


def send(visit, *requests):
    """Returns the notice that they leave."""
    numbered = enumerate(map(as_request, requests), visit.acknowledged + 1)
    visit.receive(json.dumps([one | {"number": number} for number, one in numbered]))
    notice, visit.notice = visit.notice, ""
    return notice


def opened(page="race", link=""):
    send(visit := Visit(), request("open", page=page, link=link))
    return visit


def file(raw, name="file"):
    return {"name": name, "data": b64encode(raw).decode()}
