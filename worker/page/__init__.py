"""The map, and the read-only API behind it. See docs/map.md."""
