"""Arms that differ in one setting, on paired seeds, with a caption computed from the result."""
