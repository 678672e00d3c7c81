# The bank stays with its holder until a player makes a reale.
name: bank-on-reale
deals: 100
bots:
  - ../bots/*
variants:
  bank-on-reale: {game: bank, seats: 3, bank_passes: on_reale, max_tables: 40}
