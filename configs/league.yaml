# Every bot in bots/, at both games: heads-up, at larger tables, and playing to win.
name: league
deals: 150
bots:
  - ../bots/*
variants:
  sette-e-mezzo: {game: bank, seats: 2, deals: 300}
  siete-y-medio: {game: points, seats: 2, deals: 100}
  # With the ten house bots, every pair can meet equally often at these numbers of tables.
  sette-e-mezzo-4: {game: bank, seats: 4, rounds: 4, deals: 100, max_tables: 30}
  siete-y-medio-3: {game: points, seats: 3, rounds: 3, deals: 60, max_tables: 60}
  sette-e-mezzo-wins: {game: bank, seats: 2, rank_by: wins}
  siete-y-medio-wins: {game: points, seats: 2, rank_by: wins}
