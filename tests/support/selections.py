"""Sets of instructions, chosen by operation, mnemonic and field, or by bits. The lists of exceptions use them."""

from dataclasses import dataclass
from typing import Callable

import instruction_words as words
from table_instructions import Instruction, mnemonics_of


@dataclass(frozen=True)
class Selection:
    """The entries that call one of some operations. The first three members are lists of words."""
    isas: str
    operations: str
    mnemonics: str = ""  # only these, if any are given
    where: Callable[[Instruction], bool] | None = None  # only the instructions for which this is true

    def may_match(self, isa, mnemonic):
        return (isa in self.isas.split() and mnemonic.entry.operation.name in self.operations.split()
                and (not self.mnemonics or mnemonic.name in self.mnemonics.split()))

    def matches(self, instruction):
        return (instruction.entry is not None and instruction.entry.operation.name in self.operations.split()
                and self.may_match(instruction.isa, instruction.mnemonic)
                and (self.where is None or bool(self.where(instruction))))

    def candidates(self, isa):
        entries = [entry for entry in words.entries_of(isa) if entry.operation.name in self.operations.split()]
        return [mnemonic for mnemonic in mnemonics_of(entries) if self.may_match(isa, mnemonic)]

    def unused_names(self, instructions):
        """The instruction sets, operations and mnemonics that it names in vain, given all that it should match."""
        used = {name for i in filter(self.matches, instructions)
                for name in (i.isa, i.entry.operation.name, i.mnemonic.name)}
        return set(f"{self.isas} {self.operations} {self.mnemonics}".split()) - used

    def __str__(self):
        return " ".join(f"{self.isas} {self.operations} {self.mnemonics}".split())


@dataclass(frozen=True)
class BitPattern:
    """Unallocated words, which have no entry to be chosen by."""
    isas: str
    mask: int
    value: int

    def matches(self, instruction):
        return instruction.isa in self.isas.split() and instruction.word & self.mask == self.value

    def unused_names(self, instructions):
        return set(self.isas.split()) - {instruction.isa for instruction in filter(self.matches, instructions)}

    def __str__(self):
        return f"{self.isas} {self.value:08x}/{self.mask:08x}"
