"""A reader for each format of file. `choice.py` picks among them."""
