"""The `tracks` collection: its indexes, and the queries of the worker that writes it."""

import logging
from contextlib import suppress
from typing import Any

import pymongo
from bson.raw_bson import RawBSONDocument
from pymongo import IndexModel
from pymongo.errors import BulkWriteError, OperationFailure

from worker.mongo.connection import Database
from worker.mongo.documents import USUAL_SPAN_S, Document, during

_INDEXES = (("mmsi", "_id"), ("mmsi", "end", "start"), ("end", "start", "w", "s", "e", "n"))
SPANS = "aiswake_spans"
_MIGRATION_S = 86_400
_EXPIRY = "aiswake_retention"
_DUPLICATE_KEY = 11000
_VESSELS_A_QUERY = 200

log = logging.getLogger(__name__)


class Tracks:
    def __init__(self, database: Database) -> None:
        self._collection = database["tracks"]

    async def create_indexes(self, retention_s: int | None) -> None:
        """MongoDB expires tracks by an index, which must not outlive the option that asked."""
        indexes = [IndexModel(list(keys)) for keys in _INDEXES]
        existing = await self._collection.index_information()
        if SPANS not in existing:
            await self._note_spans(has_tracks=bool(existing))
        before_s = existing.get(_EXPIRY, {}).get("expireAfterSeconds")
        if before_s not in (None, retention_s):
            log.warning(
                "Tracks expired after %d s, which this worker's --retention now undoes", before_s
            )
            with suppress(OperationFailure):  # another worker was quicker
                await self._collection.drop_index(_EXPIRY)
        if retention_s:
            indexes.append(IndexModel("at", name=_EXPIRY, expireAfterSeconds=retention_s))
        await self._collection.create_indexes(indexes)

    async def _note_spans(self, *, has_tracks: bool) -> None:
        """Version 0.1 wrote no `span`. The index comes last, and tells readers that all have it."""
        span_s = {"$toLong": {"$divide": [{"$subtract": ["$end", "$start"]}, 1000]}}
        dated = [{"$eq": [{"$type": field}, "date"]} for field in ("$start", "$end")]
        is_long = {"$cond": [{"$and": dated}, {"$gt": [span_s, USUAL_SPAN_S]}, False]}
        with pymongo.timeout(_MIGRATION_S):
            if has_tracks:
                await self._collection.update_many({"$expr": is_long}, [{"$set": {"span": span_s}}])
            await self._collection.create_index("span", name=SPANS, sparse=True)

    async def make_durable(self) -> None:
        """A write of nothing, which returns once all earlier writes are journalled."""
        await self._collection.update_one({"_id": None}, {"$unset": {"_": 1}})

    async def highest(self, field: str, mmsis: list[int]) -> dict[int, Any]:
        """Each vessel's highest value of a field, by one step in an index a vessel."""
        stages: list[Document] = [
            {"$match": {"mmsi": {"$in": mmsis}}},
            {"$sort": {"mmsi": -1, field: -1}},
            {"$group": {"_id": "$mmsi", "highest": {"$first": f"${field}"}}},
        ]
        rows = await (await self._collection.aggregate(stages)).to_list()
        return {row["_id"]: row["highest"] for row in rows}

    async def during(self, spans: list[tuple[int, int, int]]) -> list[Document]:
        """The tracks that share any time with one of the spans: MMSI, from and to."""
        documents = []
        for k in range(0, len(spans), _VESSELS_A_QUERY):
            some = spans[k : k + _VESSELS_A_QUERY]
            query = {"$or": [{"mmsi": mmsi} | during(from_t, to_t) for mmsi, from_t, to_t in some]}
            documents += await self._collection.find(query).to_list()
        return documents

    async def insert(self, documents: list[RawBSONDocument]) -> int:
        """Insert in order, up to the first whose id is taken. Return how many went in."""
        try:
            await self._collection.insert_many(documents, ordered=True)
        except BulkWriteError as error:
            codes = [fault["code"] for fault in error.details["writeErrors"]]
            if codes != [_DUPLICATE_KEY] or error.details["writeConcernErrors"]:
                raise
            return int(error.details["nInserted"])
        return len(documents)
