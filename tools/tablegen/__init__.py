"""Compiles the op tables (docs/op-tables.md) to C++."""
