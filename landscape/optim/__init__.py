"""Update rules and the loop that drives them, for any JAX loss and pytree."""

from importlib import import_module

# Defining a rule registers it, and menus list the rules in this order.
for _family in ("rules", "adaptive", "layerwise", "nearby", "newton", "searching"):
    import_module(f"{__name__}.{_family}")
