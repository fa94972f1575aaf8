"""The parts of `make bench`.

Each module in `sections` has a function `measure(session: Session) -> Table | None`, and is found by being
there. It asks `session.wants(name)` before each measurement, and returns None if nothing was wanted.
"""
