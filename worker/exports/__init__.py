"""Stored tracks to CSV, GeoParquet, GeoJSON or GPX. See docs/exports.md."""
