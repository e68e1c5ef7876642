"""Records of a made-up harbour town, so that no model can know the answers."""

from typing import Literal

TITLE = "Harbour office"


def tide_height(port: str, day: Literal["monday", "wednesday", "friday"]) -> dict:
    """The height of high tide at a port on a weekday, in metres."""
    tides = {"marlow": (6.4, 5.8, 4.9), "kestle": (7.1, 6.6, 5.3)}
    return {"high_tide_metres": tides[port.lower()][("monday", "wednesday", "friday").index(day)]}


def mooring_fee(length_metres: int) -> str:
    """The nightly fee to moor a boat of a given length."""
    return f"A boat of {length_metres} metres pays {length_metres * 3 + 5} pounds a night."


def ferry_count() -> int:
    """How many ferries sail each day."""
    return 46


def population(town: str) -> dict:
    """The number of people who live in a town."""
    return {"population": {"marlow": 18342, "kestle": 7219}[town.lower()]}


def rainfall(town: str, month: str) -> dict:
    """A town's average rainfall in a month."""
    return {
        "millimetres": {("marlow", "march"): 81, ("kestle", "july"): 37}[
            town.lower(), month.lower()
        ]
    }


def catch(species: str, year: int) -> dict:
    """The weight of one kind of fish that was landed in a year."""
    return {"tonnes": {("mackerel", 2021): 912, ("crab", 2019): 264}[species.lower(), year]}


def ship_register(name: str) -> dict:
    """When a ship was built, and how many passengers it carries."""
    return {"curlew": {"built": 1974, "passengers": 310}}[name.lower()]
