# The parts of the debugger that need no console have unit tests of their own.

$(BUILD)/tests/unit/test_debugger_values: $(call objects_of,sim/debugger/lanes.c)
