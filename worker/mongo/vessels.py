"""The `vessels` collection: one document a vessel, which never goes back in time."""

from pymongo import UpdateOne

from pipeline.particulars import Facts
from pipeline.reports import UNAVAILABLE
from pipeline.vessels import News
from worker import metrics
from worker.mongo.connection import Database
from worker.mongo.documents import Document, date
from worker.mongo.retry import until_done

_SOON = {"$add": ["$$NOW", 600_000]}  # ms; clocks differ
_FIELDS = ["mmsi", "t", "lon", "lat", "sog", "cog", "heading", "status"]


class VesselStore:
    def __init__(self, database: Database) -> None:
        self._collection = database["vessels"]

    async def create_indexes(self) -> None:
        await self._collection.create_index("name")

    async def store(self, news: News) -> None:
        reports = news.positions[_FIELDS].tolist()
        described = [_described(mmsi, t, facts) for mmsi, (t, facts) in news.facts.items()]
        ahead = {
            "_id": {"$in": news.positions["mmsi"].tolist()},
            "$expr": {"$gt": ["$position.time", _SOON]},
        }

        async def attempt() -> None:
            with metrics.timed("vessels"):
                doubted = {one["_id"] async for one in self._collection.find(ahead, ["_id"])}
                moved = [_moved(report[0] in doubted, *report) for report in reports]
                await self._collection.bulk_write(moved + described, ordered=False)

        await until_done(attempt)


def _moved(doubted: bool, mmsi: int, t: int, lon: float, lat: float, *motion: int) -> UpdateOne:
    """`$max` compares documents by their first field, and costs far less than an expression."""
    position: Document = {"time": date(t), "lon": lon, "lat": lat}
    for name, value in zip(_FIELDS[4:], motion, strict=True):
        if value != UNAVAILABLE:
            position[name] = value / 10 if name in ("sog", "cog") else value
    if not doubted:
        return UpdateOne({"_id": mmsi}, {"$max": {"position": position}}, upsert=True)
    latest = {"$cond": [_supersedes(t, "$position.time"), {"$literal": position}, "$position"]}
    return UpdateOne({"_id": mmsi}, [{"$set": {"position": latest}}])


def _described(mmsi: int, t: int, facts: Facts) -> UpdateOne:
    """Older news only fills in what is missing. `$literal` keeps a name such as `$x` a name."""
    told = {"$literal": facts | {"described": date(t)}}
    merged = [{"$mergeObjects": ["$$ROOT", told]}, {"$mergeObjects": [told, "$$ROOT"]}]
    stage = {"$replaceWith": {"$cond": [_supersedes(t, "$described"), *merged]}}
    return UpdateOne({"_id": mmsi}, [stage], upsert=True)


def _supersedes(t: int, stored: str) -> Document:
    """A time in the future came from a wrong clock, and must not hold the place until then."""
    corrects = {"$and": [{"$gt": [stored, _SOON]}, {"$lte": [date(t), _SOON]}]}
    return {"$or": [{"$gte": [date(t), stored]}, corrects]}
