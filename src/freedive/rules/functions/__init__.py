"""Rules written in Python, and the records that they are called on."""
