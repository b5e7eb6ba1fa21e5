"""The browser player: the ES modules in static/, and the payloads that feed them."""
