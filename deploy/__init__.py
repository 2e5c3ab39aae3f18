"""What runs and watches aiswake: docs/deployment.md and docs/monitoring.md."""
