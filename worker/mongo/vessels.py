"""The `vessels` collection: one document a vessel, which never goes back in time."""

from pymongo import UpdateOne

from pipeline.particulars import Facts
from pipeline.reports import UNAVAILABLE
from pipeline.vessels import News
from worker import metrics
from worker.mongo.connection import Database
from worker.mongo.documents import Document, date
from worker.mongo.retry import until_done

_CLOCK_SLACK_MS = 600_000
_FIELDS = ["mmsi", "t", "lon", "lat", "sog", "cog", "heading", "status"]


class VesselStore:
    def __init__(self, database: Database) -> None:
        self._collection = database["vessels"]

    async def create_indexes(self) -> None:
        await self._collection.create_index("name")

    async def store(self, news: News) -> None:
        updates = [_moved(*report) for report in news.positions[_FIELDS].tolist()]
        updates += [_described(mmsi, t, facts) for mmsi, (t, facts) in news.facts.items()]

        async def attempt() -> None:
            with metrics.timed("vessels"):
                await self._collection.bulk_write(updates, ordered=False)

        await until_done(attempt)


def _moved(mmsi: int, t: int, lon: float, lat: float, *motion: int) -> UpdateOne:
    position: Document = {"time": date(t), "lon": lon, "lat": lat}
    for name, value in zip(_FIELDS[4:], motion, strict=True):
        if value != UNAVAILABLE:
            position[name] = value / 10 if name in ("sog", "cog") else value
    latest = {"$cond": [_supersedes(t, "$position.time"), {"$literal": position}, "$position"]}
    return UpdateOne({"_id": mmsi}, [{"$set": {"position": latest}}], upsert=True)


def _described(mmsi: int, t: int, facts: Facts) -> UpdateOne:
    """Older news only fills in what is missing. `$literal` keeps a name such as `$x` a name."""
    told = {"$literal": facts | {"described": date(t)}}
    merged = [{"$mergeObjects": ["$$ROOT", told]}, {"$mergeObjects": [told, "$$ROOT"]}]
    stage = {"$replaceWith": {"$cond": [_supersedes(t, "$described"), *merged]}}
    return UpdateOne({"_id": mmsi}, [stage], upsert=True)


def _supersedes(t: int, stored: str) -> Document:
    """A time in the future came from a wrong clock, and must not hold the place until then."""
    soon = {"$add": ["$$NOW", _CLOCK_SLACK_MS]}
    corrects = {"$and": [{"$gt": [stored, soon]}, {"$lte": [date(t), soon]}]}
    return {"$or": [{"$gte": [date(t), stored]}, corrects]}
