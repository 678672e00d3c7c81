# The bank game with a plain king of coins, and with a matta that takes whole values only.
name: no-matta
deals: 200
bots:
  - ../bots/*
variants:
  no-matta: {game: bank, matta: none}
  whole-matta: {game: bank, matta: whole}
