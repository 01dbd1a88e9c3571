"""The table of predictions, the scores made from it, and the gate that judges them."""
