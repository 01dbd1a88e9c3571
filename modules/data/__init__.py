"""The examples on disk: their manifest, shards and splits, and what can be wrong with them."""
