"""The dashboards, as code. `make docs` writes them to dashboards/ as JSON."""
