# Every bot in bots/, at both games, heads-up and at larger tables.
name: league
deals: 150
bots:
  - ../bots/*
variants:
  sette-e-mezzo: {game: bank, seats: 2}
  siete-y-medio: {game: points, seats: 2}
  sette-e-mezzo-4: {game: bank, seats: 4, rounds: 4, max_tables: 20}
  siete-y-medio-3: {game: points, seats: 3, rounds: 3, max_tables: 20}
