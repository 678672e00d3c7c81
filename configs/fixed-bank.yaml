# The bank has no choice: it draws below 5 and stands from 5. One bot file enters three times.
name: fixed-bank
deals: 200
bots:
  - ../bots/*
  - {path: ../bots/threshold.py, name: stand-on-4, params: {stand_at: 4}}
  - {path: ../bots/threshold.py, name: stand-on-6, params: {stand_at: 6}}
variants:
  fixed-bank: {game: bank, bank_stands_at: 5}
