"""`predict --input` on Beam's workers, for a corpus that is too large for one machine."""
