"""Landscape: see how optimization works. The names in __init__.pyi are the public interface.

Each is imported at its first use, so that the command can start without waiting for JAX.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
