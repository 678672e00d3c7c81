# The bank game at 5, 10 and 20 rounds, with 500 and 1000 chips.
name: lengths
deals: 100
bots:
  - ../bots/*
variants:
  5-rounds-500-chips: {game: bank, rounds: 5, chips: 500}
  5-rounds-1000-chips: {game: bank, rounds: 5, chips: 1000}
  10-rounds-500-chips: {game: bank, rounds: 10, chips: 500}
  10-rounds-1000-chips: {game: bank, rounds: 10, chips: 1000}
  20-rounds-500-chips: {game: bank, rounds: 20, chips: 500}
  20-rounds-1000-chips: {game: bank, rounds: 20, chips: 1000}
