"""Connect to MongoDB, and say what to do when that fails. No message repeats the URI."""

import re
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bson import CodecOptions
from bson.codec_options import DatetimeConversion
from pymongo import AsyncMongoClient, ReadPreference, WriteConcern
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import ConnectionFailure, OperationFailure, PyMongoError
from pymongo.read_concern import ReadConcern

from worker.errors import UnreachableError, UserError
from worker.mongo.documents import Document

Database = AsyncDatabase[Document]

_UNAUTHORISED, _WRONG_PASSWORD = 13, 18
_DEFAULTS = {"serverSelectionTimeoutMS": 5000, "socketTimeoutMS": 60_000}


@asynccontextmanager
async def connected(uri: str) -> AsyncIterator[Database]:
    database = _database(uri)
    servers = database.client.topology_description.server_descriptions
    try:
        await database.command("ping")
        yield database
    except PyMongoError as error:
        where = ",".join(f"{host}:{port}" if port else host for host, port in servers())
        may_come_up = isinstance(error, ConnectionFailure) and "CERTIFICATE" not in str(error)
        kind = UnreachableError if may_come_up else UserError
        raise kind(_explanation(error, where, database.name)) from None
    finally:
        await database.client.close()


def _database(uri: str) -> Database:
    """Whatever the URI asks, a write counts only once it is journalled on a majority."""
    defaults: Document = {
        name: ms for name, ms in _DEFAULTS.items() if name.lower() not in uri.lower()
    }
    try:
        with warnings.catch_warnings(action="error", category=UserWarning):  # an unknown option
            client: AsyncMongoClient[Document] = AsyncMongoClient(uri, **defaults)
        return client.get_default_database(
            "aiswake",
            codec_options=CodecOptions(datetime_conversion=DatetimeConversion.DATETIME_MS),
            read_preference=ReadPreference.PRIMARY,
            read_concern=ReadConcern("majority"),
            write_concern=WriteConcern("majority", j=True),
        )
    except OSError as error:
        raise UserError(f"Cannot load a TLS file that --mongo names: {error}.") from None
    except (PyMongoError, ValueError, UserWarning):
        raise UserError(
            "--mongo is not a valid MongoDB URI, or has an unknown option. Give one such as "
            "mongodb://USER:PASSWORD@HOST:27017/DATABASE, with any @ : / or % in the password "
            "percent-encoded."
        ) from None


def _explanation(error: PyMongoError, where: str, database: str) -> str:
    code = error.code if isinstance(error, OperationFailure) else None
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return (
            f"MongoDB at {where} has a certificate that cannot be trusted ({brief(error)}). "
            "Add tlsCAFile=FILE to --mongo, and use a host name that it was issued for."
        )
    if isinstance(error, ConnectionFailure):
        return f"Cannot reach MongoDB at {where} ({brief(error)}). Start it, or correct --mongo."
    if code == _WRONG_PASSWORD:
        return (
            f"MongoDB at {where} refused the user or password. "
            "Check them, and authSource, in --mongo."
        )
    if code == _UNAUTHORISED:
        return (
            f"MongoDB at {where} denies access to {database}. "
            "Name a user with readWrite on it in --mongo."
        )
    return f"MongoDB at {where} failed a request: {brief(error)}. Its log says more."


def brief(error: PyMongoError) -> str:
    """The server's words, without the documents that pymongo adds to them."""
    details = getattr(error, "details", None)
    if details and isinstance(details, dict):
        faults = [*details.get("writeErrors", ()), *details.get("writeConcernErrors", ()), details]
        return str(faults[0].get("errmsg", type(error).__name__))
    return re.split(r" \(configured timeouts|, Timeout:", str(error))[0]
