"""The made-up posts at the address `sample`."""
