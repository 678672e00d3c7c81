// The lobby shows only the choices of the game that is chosen, and as many rivals as it has.
const setup = document.getElementById("setup");

function showChoices() {
  const { game, players, seats } = setup.elements;
  const rivals = game.value === "bank" ? Number(players.value) : seats.value - 1;
  for (const part of setup.querySelectorAll("[data-game]")) part.hidden = part.dataset.game !== game.value;
  for (const part of setup.querySelectorAll("[data-rival]")) {
    part.hidden = part.querySelector("select").disabled = part.dataset.rival > rivals;
  }
}

setup.addEventListener("change", showChoices);
showChoices();
// A page that Back has brought out of the browser's memory has an old list of games, and a token that is used up.
addEventListener("pageshow", (event) => (event.persisted ? location.reload() : showChoices()));
