"""A small stock list whose functions have no docstrings yet. Try `defscribe doc` on it."""

import csv
from collections.abc import Iterator
from pathlib import Path


class Inventory:
    """The number of each item that is in stock."""

    def __init__(self):
        self.counts = {}

    def add(self, item: str, quantity: int = 1) -> None:
        self.counts[item] = self.counts.get(item, 0) + quantity

    def remove(self, item: str, quantity: int = 1) -> int:
        if self.counts.get(item, 0) < quantity:
            raise ValueError(f"not enough {item} in stock")
        self.counts[item] -= quantity
        return self.counts[item]

    def running_low(self, threshold: int = 5) -> Iterator[str]:
        for item, count in sorted(self.counts.items()):
            if count < threshold:
                yield item


def load_inventory(path: Path) -> Inventory:
    inventory = Inventory()
    with path.open(newline="") as file:
        for item, quantity in csv.reader(file):
            inventory.add(item, int(quantity))
    return inventory
