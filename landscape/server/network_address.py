"""Finds the address by which others on the network reach this computer, without asking anyone."""

import ipaddress
import re
import socket

import psutil

_VIRTUAL = re.compile(r"docker|br-|veth|virbr|vmnet|vbox|u?tun|tap|wg|bridge|virtual|vmware", re.I)


def network_host(listening_on: str | None) -> str:
    """Returns nothing if the server listens on this computer only."""
    if listening_on not in (None, "0.0.0.0", "::"):
        return ""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (bool(_VIRTUAL.match(name)), not address.is_private, str(address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
        if not (address := ipaddress.ip_address(entry.address)).is_loopback
        if not address.is_link_local
    ]
    return min(found)[2] if found else ""
