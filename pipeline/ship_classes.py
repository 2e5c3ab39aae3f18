"""The few classes into which ship types fall (ITU-R M.1371-5, table 53)."""

UNKNOWN = "unknown"
_TYPES = {
    "cargo": range(70, 80),
    "tanker": range(80, 90),
    "passenger": (*range(40, 50), *range(60, 70)),  # nearly all high-speed craft are ferries
    "fishing": (30,),
    "tug": (31, 32, 52),
    "pleasure": (36, 37),
}
_CLASS_OF = {ship_type: name for name, ship_types in _TYPES.items() for ship_type in ship_types}
SHIP_CLASSES = (*_TYPES, "other", UNKNOWN)


def ship_class(ship_type: int | None) -> str:
    """A type of 0, or none, is one that the vessel has not sent."""
    return _CLASS_OF.get(ship_type, "other") if ship_type else UNKNOWN
