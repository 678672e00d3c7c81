"""A class: its people, their hand-ins, their grades and their season."""
