"""TextBlob's polarity, bit for bit, from compiled passes over a whole batch of texts.

installed.py reads TextBlob's lexicon and rules, and tables.py makes arrays of them. scanning.py
cuts the texts where TextBlob would, and scoring.py walks the tokens. polarity.py joins these up.
"""
