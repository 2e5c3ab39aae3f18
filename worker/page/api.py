"""The read-only API, and the limits on what one request may cost. docs/map.md is its reference."""

import asyncio
import io
import json
import tempfile
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

import pymongo
from aiohttp import web
from aiohttp.typedefs import Handler

from pipeline.selection import Selection
from pipeline.ship_classes import ship_class
from worker.exports import geojson
from worker.exports.output import FORMATS, Format, Output
from worker.exports.spool import Spool
from worker.exports.stored import from_documents, in_order, routes_of
from worker.mongo.archive import Archive
from worker.mongo.documents import Document
from worker.page.parameters import MOST_VESSELS, SELECTING, parameters, selection_of
from worker.page.whereabouts import whereabouts

QUERY_S = 10
PAGE_TRACKS, PAGE_POINTS = 2000, 50_000
DOWNLOAD_TRACKS, DOWNLOAD_POINTS = 20_000, 500_000
_AT_ONCE = 4
_TOTALS_LAST_S = 10
_MMSI = "{mmsi:[0-9]{1,10}}"


class Api:
    def __init__(self, archive: Archive) -> None:
        self._archive, self._turns = archive, asyncio.Semaphore(_AT_ONCE)
        self._totals: Document = {}
        self._totals_until_s = 0.0

    def routes(self) -> list[web.RouteDef]:
        handlers: dict[str, Handler] = {
            "summary": self._summary,
            "vessels": self._vessels,
            f"vessels/{_MMSI}": self._vessel,
            f"vessels/{_MMSI}/position": self._position,
            "voyages": self._voyages,
            f"export{{ending:{'|'.join(f'[.]{one[1:]}' for one in FORMATS)}}}": self._export,
        }
        return [web.get(f"/api/{path}", self._in_turn(one)) for path, one in handlers.items()]

    def _in_turn(self, handler: Handler) -> Handler:
        async def in_turn(request: web.Request) -> web.StreamResponse:
            async with self._turns:
                with pymongo.timeout(QUERY_S):
                    return await handler(request)

        return in_turn

    async def _summary(self, request: web.Request) -> web.Response:
        parameters(request)
        if time.monotonic() >= self._totals_until_s or not self._totals["tracks"]:
            self._totals = await self._archive.totals()
            self._totals_until_s = time.monotonic() + _TOTALS_LAST_S
        reports, points = self._totals["reports"], self._totals["points"]
        return web.json_response(self._totals | {"ratio": reports / points if points else None})

    async def _vessels(self, request: web.Request) -> web.Response:
        given = parameters(request, "q", "limit", "after")
        limit, (after,) = given.get("limit", MOST_VESSELS), given.get("after", (-1,))
        found = await self._archive.vessels(given.get("q", ""), after, limit + 1)
        more = {"after": found[limit - 1]["_id"]} if len(found) > limit else None
        return await _collection(request, lambda: list(map(_feature, found[:limit])), more)

    async def _vessel(self, request: web.Request) -> web.Response:
        parameters(request)
        mmsi = int(request.match_info["mmsi"])
        if not (vessel := await self._archive.vessel(mmsi)):
            raise _never_heard(mmsi)
        return web.json_response(_feature(vessel), content_type="application/geo+json")

    async def _position(self, request: web.Request) -> web.Response:
        mmsi, t = int(request.match_info["mmsi"]), parameters(request, "time").get("time")
        if t is None:
            raise web.HTTPBadRequest(text="Give a time, such as ?time=2024-05-31T14:00Z.")
        near, _ = await self._archive.latest(Selection((mmsi,), t, t), PAGE_TRACKS, DOWNLOAD_POINTS)
        near += await self._archive.either_side(mmsi, t)
        if not (vessel := await self._archive.vessel(mmsi)) and not near:
            raise _never_heard(mmsi)
        answer = await asyncio.to_thread(whereabouts, near, vessel or {}, t)
        return web.json_response({"mmsi": mmsi} | answer)

    async def _voyages(self, request: web.Request) -> web.Response:
        given = parameters(request, *SELECTING, "page")
        selection, page = selection_of(given), given.get("page")
        found, has_more = await self._archive.latest(selection, PAGE_TRACKS, PAGE_POINTS, page)
        names = await self._archive.names(list({track.get("mmsi", 0) for track in found}))

        def features() -> list[Document]:
            routes = selection.of(routes_of(in_order([from_documents(found)])))
            return list(geojson.features(routes, names))

        return await _collection(request, features, _next_page(found, page) if has_more else None)

    async def _export(self, request: web.Request) -> web.Response:
        given, ending = parameters(request, *SELECTING, "every"), request.match_info["ending"]
        selection, every_s = selection_of(given), given.get("every")
        found, has_more = await self._archive.latest(selection, DOWNLOAD_TRACKS, DOWNLOAD_POINTS)
        if has_more or (every_s and _seconds_in(found, selection) // every_s > DOWNLOAD_POINTS):
            raise web.HTTPUnprocessableEntity(
                text=f"A download has at most {DOWNLOAD_TRACKS:,} tracks and {DOWNLOAD_POINTS:,} "
                "points. Ask for a shorter time, or use `aiswake export`, which has no limit."
            )
        names = await self._archive.names(list({track.get("mmsi", 0) for track in found}))
        form = FORMATS[ending]
        body = await asyncio.to_thread(_written, found, names, form, selection, every_s)
        about = given.get("voyage") or selection.mmsis[: len(selection.mmsis) == 1] or ["tracks"]
        saved = f'attachment; filename="{"-".join(map(str, about))}{ending}"'
        return web.Response(
            body=body, content_type=form.media_type, headers={"Content-Disposition": saved}
        )


async def _collection(
    request: web.Request, features: Callable[[], list[Document]], more: dict[str, Any] | None
) -> web.Response:
    following = str(request.rel_url.update_query(more)) if more else None

    def spelled() -> str:
        collection = {"type": "FeatureCollection", "features": features(), "next": following}
        return json.dumps(collection, separators=(",", ":"))

    return web.Response(text=await asyncio.to_thread(spelled), content_type="application/geo+json")


def _feature(vessel: Document) -> Document:
    facts = {"mmsi": vessel["_id"]} | vessel | vessel.get("position", {})
    facts["class"] = ship_class(facts.get("ship_type"))
    place = [round(facts.pop(name), 7) for name in ("lon", "lat") if name in facts]
    return {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": place} if place else None,
        "properties": {
            name: f"{fact.isoformat()}Z" if isinstance(fact, datetime) else fact
            for name, fact in facts.items()
            if name not in ("_id", "position")
        },
    }


def _next_page(found: list[Document], page: tuple[int, int] | None) -> dict[str, str]:
    ends = from_documents(found)["end"].cast("int64").to_pylist()
    passed = ends.count(ends[-1]) + (page[1] if page and page[0] == ends[-1] else 0)
    return {"page": f"{ends[-1]}.{passed}"}


def _seconds_in(found: list[Document], selection: Selection) -> int:
    table = from_documents(found)
    start_t, end_t = (
        table[name].cast("int64").to_numpy().clip(selection.from_t, selection.to_t)
        for name in ("start", "end")
    )
    return int((end_t - start_t).sum())


def _written(
    found: list[Document],
    names: dict[int, str],
    form: Format,
    selection: Selection,
    every_s: int | None,
) -> bytes:
    with tempfile.TemporaryFile() as spill, io.BytesIO() as file:
        output = Output(Spool(spill), selection, every_s)
        output.names = names
        output.add(from_documents(found))
        output.write(form, file)
        return file.getvalue()


def _never_heard(mmsi: int) -> web.HTTPNotFound:
    return web.HTTPNotFound(text=f"No vessel with the MMSI {mmsi} has been heard.")
