"""File to file with pandas, by the TD-TR of `meos` or `movingpandas`, at 25 m, a voyage at a time.

A log is decoded by pyais.
"""

import re
import sys
import warnings

import numpy as np
import pandas as pd


def read(path):
    if path.endswith(".csv"):
        return pd.read_csv(path, parse_dates=["time"])
    from pyais.messages import AISSentence

    with open(path, "rb") as file:
        lines = (line.rstrip().rpartition(b"\\") for line in file)
        reports = ((int(tag[3:13]), AISSentence(sentence).decode()) for tag, _, sentence in lines)
        rows = [(one.mmsi, t, one.lon, one.lat, one.speed, one.course) for t, one in reports]
    frame = pd.DataFrame(rows, columns=["mmsi", "time", "lon", "lat", "sog", "cog"])
    return frame.assign(time=pd.to_datetime(frame["time"], unit="s"))


def meos(frame):
    """Through text, which is many times quicker than PyMEOS's objects for instants and times."""
    import pymeos

    pymeos.pymeos_initialize("UTC")
    times = frame["time"].to_numpy("datetime64[s]")
    columns = frame["x"].tolist(), frame["y"].tolist(), np.datetime_as_string(times).tolist()
    instants, kept = list(map("POINT({:.1f} {:.1f})@{}".format, *columns)), []
    for rows in frame.groupby("voyage").indices.values():
        text = ",".join(instants[rows[0] : rows[-1] + 1])
        line = pymeos.TGeomPointSeq(f"[{text}]", normalize=False)
        left = re.findall("@([^+]+)", line.simplify_douglas_peucker(25, True).as_wkt(0))
        kept.append(rows[times[rows].searchsorted(np.array(left, "datetime64[s]"))])
    return frame.iloc[np.concatenate(kept)]


def movingpandas(frame):
    with warnings.catch_warnings(action="ignore"):
        import movingpandas

        lines = movingpandas.TrajectoryCollection(frame, "voyage", t="time", x="x", y="y", crs=3857)
        simple = movingpandas.TopDownTimeRatioGeneralizer(lines).generalize(25)
        return simple.to_point_gdf().reset_index()


def main(method, path, out):
    frame = read(path).sort_values(["mmsi", "time"], ignore_index=True)
    silent = frame["time"].diff() >= pd.Timedelta(minutes=30)
    frame["voyage"] = (silent | (frame["mmsi"].diff() != 0)).cumsum()
    middle = np.radians(frame.groupby("voyage")["lat"].transform("mean"))
    frame["x"], frame["y"] = 111_320 * np.cos(middle) * frame["lon"], 111_320 * frame["lat"]
    kept = {"meos": meos, "movingpandas": movingpandas}[method](frame)
    kept[["mmsi", "voyage", "time", "lon", "lat", "sog", "cog"]].to_csv(out, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
