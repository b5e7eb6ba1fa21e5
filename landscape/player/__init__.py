"""The browser's code, as ES modules with no build step."""
