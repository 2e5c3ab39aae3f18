"""The plain worker's documents to CSV or Parquet, with pymongo and pandas."""

import sys

import pandas as pd
import pymongo


def main(uri, out):
    rows = [
        (track["mmsi"], voyage, t, lon, lat, sog, cog)
        for voyage, track in enumerate(pymongo.MongoClient(uri).get_database().tracks.find())
        for t, (lon, lat), sog, cog in zip(
            track["times"],
            track["geometry"]["coordinates"],
            track["sog"],
            track["cog"],
            strict=True,
        )
    ]
    frame = pd.DataFrame(rows, columns=["mmsi", "voyage", "time", "lon", "lat", "sog", "cog"])
    frame["time"] = pd.to_datetime(frame["time"], unit="s")
    frame = frame.sort_values(["mmsi", "time"])
    (frame.to_csv if out.endswith(".csv") else frame.to_parquet)(out, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
