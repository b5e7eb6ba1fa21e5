"""How work runs: jobs, progress, caches, the device, and checked settings."""
