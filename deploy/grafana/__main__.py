"""Write each dashboard's JSON."""

from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from deploy.grafana import compression, health

FOLDER = Path(__file__).with_name("dashboards")


def files() -> dict[Path, str]:
    encoder = JSONEncoder(sort_keys=True, indent=1)
    boards = {"compression": compression.dashboard(), "health": health.dashboard()}
    return {FOLDER / f"{name}.json": f"{encoder.encode(one)}\n" for name, one in boards.items()}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
