"""The class of each vessel whose track is stored, for the metrics.

`vessels` is the memory: it is bounded by the disk, shared by the workers, and outlasts a restart.
"""

from collections.abc import Callable

import numpy as np

from model.arrays import Ints
from pipeline.ship_classes import SHIP_CLASSES, ship_class
from worker.mongo.connection import Database


class ShipTypes:
    def __init__(self, database: Database, unwritten: Callable[[list[int]], dict[int, int]]):
        """`unwritten` gives the types that were heard since `vessels` was last written."""
        self._collection, self._unwritten = database["vessels"], unwritten

    async def classes(self, mmsis: Ints) -> Ints:
        """Each as its place in SHIP_CLASSES."""
        vessels, vessel = np.unique(mmsis, return_inverse=True)
        wanted = vessels.tolist()
        types = self._unwritten(wanted)
        if others := [mmsi for mmsi in wanted if mmsi not in types]:
            query = {"_id": {"$in": others}, "ship_type": {"$type": "number"}}
            found = await self._collection.find(query, ["ship_type"]).to_list()
            types |= {document["_id"]: document["ship_type"] for document in found}
        places = [SHIP_CLASSES.index(ship_class(types.get(mmsi))) for mmsi in wanted]
        return np.array(places, np.int64)[vessel]
