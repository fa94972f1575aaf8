"""Checks that entries overlap only where declared, and builds the trees that find a word's entry."""

import random
from dataclasses import dataclass
from itertools import combinations

from .entries import Entry
from .expressions import TableError

SPACES = ("a64", "a32", "t16", "t32", "aarch32_simd")
LEAF_SIZE = 2
MAX_BRANCH_BITS = 6
OVERLAP_SAMPLES = 400


def common_word(first: Entry, second: Entry) -> int | None:
    """A word that both claim. Guards are sampled, favouring the all-zeros and all-ones that they test for."""
    fixed, value = first.pattern.mask | second.pattern.mask, first.pattern.value | second.pattern.value
    if (first.is_conditional or second.is_conditional) and value >> 28 == 15:
        return None
    masks = [entry.pattern.field_mask(name) for entry in (first, second) for name in entry.pattern.fields]
    generator = random.Random(value)
    for _ in range(OVERLAP_SAMPLES):
        noise = generator.getrandbits(first.pattern.width)
        for mask in generator.sample(masks, min(len(masks), generator.randrange(3))):
            noise = noise | mask if generator.getrandbits(1) else noise & ~mask
        word = noise & ~fixed | value
        if first.claims(word) and second.claims(word):
            return word
    return None


def check_overlaps(entries: list[Entry]) -> None:
    for spaces in (["a64"], ["a32", "aarch32_simd"], ["t16"], ["t32"]):
        plain = [(e.pattern.mask, e.pattern.value, e) for e in entries
                 if e.encoding_space in spaces and not e.attributes.special]
        for (mask, value, first), (other_mask, other_value, second) in combinations(plain, 2):
            if not (value ^ other_value) & mask & other_mask:
                if (word := common_word(first, second)) is not None:
                    raise TableError(f"{second.place}: overlaps {first.place} at {word:08x}; "
                                     "add a 'when' to one, or mark the narrower 'special'")


def in_priority_order(entries: list[Entry]) -> list[Entry]:
    """Special entries come first, the narrowest of them foremost."""
    return sorted(entries, key=lambda e: -bin(e.pattern.mask).count("1") if e.attributes.special else 1)


@dataclass
class Branch:
    shift: int
    width: int
    children: list["Branch | list[Entry]"]


def choose_bits(entries: list[Entry], decided: int) -> tuple[int, int] | None:
    """The bit that divides the entries best, widened over neighbours that every entry fixes."""
    def larger_side(position: int) -> int:
        fixed = [entry.pattern.value >> position & 1 for entry in entries if entry.pattern.mask >> position & 1]
        return len(entries) - min(sum(fixed), len(fixed) - sum(fixed)) + (len(entries) - len(fixed))

    def divides(position: int) -> bool:
        return len({e.pattern.value >> position & 1 for e in entries if e.pattern.mask >> position & 1}) == 2

    useful = [position for position in range(32) if not decided >> position & 1 and divides(position)]
    if not useful:
        return None
    low = high = min(useful, key=larger_side)
    common = [position for position in useful if all(entry.pattern.mask >> position & 1 for entry in entries)]
    while high - low + 1 < MAX_BRANCH_BITS and (high + 1 in common or low - 1 in common):
        low, high = (low, high + 1) if high + 1 in common else (low - 1, high)
    return low, high - low + 1


def build_tree(entries: list[Entry], decided: int = 0) -> Branch | list[Entry]:
    chosen = choose_bits(entries, decided) if len(entries) > LEAF_SIZE else None
    if chosen is None:
        return entries
    shift, width = chosen
    mask = ((1 << width) - 1) << shift
    sides = ([e for e in entries if not (e.pattern.value ^ index << shift) & e.pattern.mask & mask]
             for index in range(1 << width))
    return Branch(shift, width, [build_tree(side, decided | mask) for side in sides])
