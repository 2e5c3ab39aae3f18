"""Every query by which people get their tracks back. Each follows an index."""

import asyncio
import re
from collections.abc import AsyncIterator

from bson import CodecOptions
from bson.codec_options import DatetimeConversion

from pipeline.reports import LAST_TIME
from pipeline.selection import Box, Selection
from pipeline.tracks import GAP_S
from worker.mongo.connection import Database
from worker.mongo.documents import USUAL_SPAN_S, Document, date, during
from worker.mongo.tracks import SPANS

_TRACKS_A_READ, _NAMES_A_QUERY = 4096, 50_000
_UNUSED = dict.fromkeys(("w", "s", "e", "n", "at"), False)
_SAMPLE = 5000
_ALL_UP_TO = 21 * _SAMPLE  # $sample scans a collection of which it takes a twentieth or more
_SUMS = {
    "tracks": {"$sum": 1},
    "reports": {"$sum": "$reports"},
    "points": {"$sum": "$points"},
    "bytes": {"$sum": {"$bsonSize": "$$ROOT"}},
}


class Archive:
    def __init__(self, database: Database) -> None:
        codec: CodecOptions[Document] = CodecOptions(
            datetime_conversion=DatetimeConversion.DATETIME_AUTO
        )
        self._tracks, self._vessels = (
            database.get_collection(name, codec) for name in ("tracks", "vessels")
        )

    async def exists(self) -> bool:
        return self._tracks.name in await self._tracks.database.list_collection_names()

    async def count(self, selection: Selection) -> int:
        if query := await self._query(selection):
            return await self._tracks.count_documents(query)
        return await self._tracks.estimated_document_count()

    async def selected(self, selection: Selection) -> AsyncIterator[list[Document]]:
        """The tracks whose span and box allow that they are wanted, in any order.

        MongoDB finds the next batch while the caller works on this one.
        """
        query = await self._query(selection)
        async with self._tracks.find(query, _UNUSED, batch_size=_TRACKS_A_READ) as cursor:
            documents = await cursor.to_list(_TRACKS_A_READ)
            while documents:
                ahead = asyncio.create_task(cursor.to_list(_TRACKS_A_READ))
                try:
                    await asyncio.sleep(0)
                    yield documents
                    documents = await ahead
                finally:
                    ahead.cancel()

    async def latest(
        self,
        selection: Selection,
        most_tracks: int,
        most_points: int,
        until: tuple[int, int] | None = None,
    ) -> tuple[list[Document], bool]:
        """The latest tracks within both limits, and whether there are more.

        `until` is an end, and how many tracks with that very end to pass over.
        """
        query = await self._query(selection) or during(selection.from_t, selection.to_t)
        end_t, skip = until or (None, 0)
        if end_t is not None:
            ends = query.setdefault("end", {})
            ends["$lte"] = min(date(end_t), ends.get("$lte", date(end_t)))
        found = self._tracks.find(query, skip=skip, limit=most_tracks + 1, batch_size=1000)
        documents: list[Document] = []
        async with found.sort({"end": -1, "start": -1}) as cursor:
            async for document in cursor:
                if documents and (len(documents) == most_tracks or most_points <= 0):
                    return documents, True
                documents.append(document)
                most_points -= points if isinstance(points := document.get("points"), int) else 0
        return documents, False

    async def either_side(self, mmsi: int, t: int) -> list[Document]:
        """The vessel's last track that ends before the time, and its first that starts after."""
        before = {"mmsi": mmsi, "end": {"$lt": date(t)}}
        after = {"mmsi": mmsi, "end": {"$gt": date(t)}, "start": {"$gt": date(t)}}
        return [
            *await self._tracks.find(before, sort={"end": -1}, limit=1).to_list(),
            *await self._tracks.find(after, sort={"end": 1}, limit=1).to_list(),
        ]

    async def totals(self) -> Document:
        """Exact for a small store. For a large one, scaled up from tracks drawn at random."""
        tracks = await self._tracks.estimated_document_count()
        estimated = tracks > _ALL_UP_TO
        some = {"$sample": {"size": _SAMPLE}} if estimated else {"$sort": {"_id": 1}}
        found = await self._tracks.aggregate([some, {"$group": {"_id": None, **_SUMS}}])
        sums = next(iter(await found.to_list()), dict.fromkeys(_SUMS, 0))
        scale = tracks / sums["tracks"] if estimated else 1
        return {name: round(scale * sums[name]) for name in _SUMS} | {
            "vessels": await self._vessels.estimated_document_count(),
            "estimated": estimated,
        }

    async def names(self, mmsis: list[int]) -> dict[int, str]:
        names: dict[int, str] = {}
        for k in range(0, len(mmsis), _NAMES_A_QUERY):
            query = {"_id": {"$in": mmsis[k : k + _NAMES_A_QUERY]}, "name": {"$type": "string"}}
            named = await self._vessels.find(query, ["name"]).to_list()
            names |= {vessel["_id"]: vessel["name"] for vessel in named}
        return names

    async def vessel(self, mmsi: int) -> Document | None:
        return await self._vessels.find_one(mmsi)

    async def vessels(self, words: str, after_mmsi: int, most: int) -> list[Document]:
        """In order of MMSI: those whose name has the words, or whose MMSI begins with them."""
        query: Document = {"_id": {"$gt": after_mmsi}}
        if words:
            query["$or"] = [{"name": {"$regex": re.escape(words.upper())}}]
        if re.fullmatch("[0-9]{1,9}", words):
            step = 10 ** (9 - len(words))
            begins = {"$gte": int(words) * step, "$lt": (int(words) + 1) * step}
            query["$or"] += [{"_id": begins}, {"_id": int(words)}]
        return await self._vessels.find(query, sort={"_id": 1}, limit=most).to_list()

    async def _query(self, selection: Selection) -> Document:
        """The time is widened, for the leg that leads from one track to the next."""
        query: Document = {}
        if selection.is_timed or selection.box:
            query |= during(selection.from_t - GAP_S, selection.to_t + GAP_S)
        if selection.mmsis:
            query["mmsi"] = {"$in": selection.mmsis}
        elif selection.to_t < LAST_TIME and (longest_s := await self._longest_s()):
            query["end"]["$lte"] = date(selection.to_t + GAP_S + longest_s)
        if selection.voyage is not None:
            query["voyage"] = selection.voyage
        return query | _overlapping(selection.box) if selection.box else query

    async def _longest_s(self) -> int | None:
        """No track spans more. Without it, a query walks the index from its time to the present."""
        if SPANS not in await self._tracks.index_information():
            return None
        longest = await self._tracks.find_one({"span": {"$gt": 0}}, ["span"], sort={"span": -1})
        return int(longest["span"]) if longest else USUAL_SPAN_S


def _overlapping(box: Box) -> Document:
    """A track across 180° passes the test of longitude."""
    west, south, east, north = box
    sides: list[Document] = [{"e": {"$gte": west}}, {"w": {"$lte": east}}]
    meets = [sides[0] | sides[1]] if west <= east else sides
    across = {"$expr": {"$gt": ["$w", "$e"]}}
    return {"n": {"$gte": south}, "s": {"$lte": north}, "$or": [*meets, across]}
