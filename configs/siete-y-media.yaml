# The Spanish bank game: no wild card, and any 7½ is shown at once and pays double.
name: siete-y-media
deals: 200
bots:
  - ../bots/*
variants:
  siete-y-media: {game: bank, deck: spanish, matta: none, exact_pays: 2, show_exact: true}
  bank-to-the-exact: {game: bank, deck: spanish, matta: none, exact_pays: 2, show_exact: true, bank_passes: on_exact}
