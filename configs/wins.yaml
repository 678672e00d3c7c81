# Ranked by games won, so that it pays to size bets and take risks by the score.
name: wins
deals: 500
bots:
  - ../bots/*
variants:
  bank-wins: {game: bank, rank_by: wins}
  points-wins: {game: points, rank_by: wins}
