"""Turns decoder/tables into the decoder, the disassembler, the handlers and the instruction list."""
