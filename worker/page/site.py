"""What `serve` answers at each path, and the rules that hold for every answer."""

import asyncio
import logging
from importlib import resources
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from pymongo.errors import ExecutionTimeout, PyMongoError

from model.errors import ModelError
from worker.errors import UserError
from worker.mongo.archive import Archive
from worker.mongo.connection import brief
from worker.page import coast
from worker.page.api import QUERY_S, Api
from worker.settings import Page

_STATIC = Path(__file__).with_name("static")

log = logging.getLogger(__name__)


def site(archive: Archive, page: Page) -> web.Application:
    async def index(_: web.Request) -> web.FileResponse:
        return web.FileResponse(_STATIC / "index.html")

    async def background(_: web.Request) -> web.Response:
        return web.json_response({"tiles": page.tiles, "credit": page.tiles_credit})

    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def ready(request: web.Request) -> web.Response:
        await archive.exists()
        return await alive(request)

    async def tile(request: web.Request) -> web.Response:
        svg = await asyncio.to_thread(coast.tile, *map(int, request.match_info.values()))
        lasting = {"Cache-Control": "max-age=86400"}
        return web.Response(text=svg, content_type="image/svg+xml", headers=lasting)

    async def guard(_: web.Request, response: web.StreamResponse) -> None:
        response.headers["Content-Security-Policy"] = _policy(page, response.content_type)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers.setdefault("Cache-Control", "no-cache")

    app = web.Application(middlewares=[_explained, _only_for(page)])
    app.on_response_prepare.append(guard)
    app.add_routes(
        [
            web.get("/", index),
            web.get("/background.json", background),
            web.get("/healthz", alive),
            web.get("/readyz", ready),
            web.get("/coast/{z:1?[0-9]}/{x:[0-9]{1,6}}/{y:[0-9]{1,6}}.svg", tile),
            web.static("/static", _STATIC),
            web.static("/leaflet", str(resources.files("xstatic.pkg.leaflet") / "data")),
            *Api(archive).routes(),
        ]
    )
    return app


def _policy(page: Page, media_type: str) -> str:
    """The page runs its own scripts alone, and asks nothing of any host but the tile server."""
    if media_type == "image/svg+xml":
        return "default-src 'none'; style-src 'unsafe-inline'"
    tiles = urlsplit(page.tiles or "")
    server = f" {tiles.scheme}://{tiles.netloc.replace('{s}', '*')}" if page.tiles else ""
    return f"default-src 'self'; img-src 'self' data:{server}; base-uri 'none'"


def _only_for(page: Page) -> Middleware:
    """Another site could point its own name at this address, and then read the tracks."""
    names = {"localhost", page.listen.host.lower(), *(one for some in page.hosts for one in some)}

    @web.middleware
    async def only_for(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            if (name := urlsplit(f"//{request.host}").hostname) not in names:
                ip_address(name or "")
        except ValueError:
            raise web.HTTPMisdirectedRequest(
                text="This server does not answer to that name. Start it with --host NAME."
            ) from None
        return await handler(request)

    return only_for


@web.middleware
async def _explained(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Every refusal is JSON, with an `error` that names the cause and the remedy."""
    try:
        response = await handler(request)
    except web.HTTPError as error:
        status, text = error.status, error.text
    except ExecutionTimeout:
        status, text = 503, f"The query took over {QUERY_S} s. Ask for less, or name a vessel."
    except PyMongoError as error:
        log.warning("MongoDB answered no query: %s", brief(error))
        status, text = 503, "MongoDB did not answer. The server's log says why."
    except (UserError, ModelError) as error:
        status, text = 500, str(error)
    except Exception:
        log.exception("Answering %s failed", request.path)
        status, text = 500, "The request failed. The server's log says why."
    else:
        if isinstance(response, web.Response) and "parquet" not in response.content_type:
            response.enable_compression()
        return response
    return web.json_response({"error": text}, status=status)
