// The cup's show: each tie plays itself card by card, and the bracket fills in only as the ties end.
import { Table, amount, drawName, make } from "./table.js";
import { Autoplay, framesOf, stateAt, stayOf, toldAt } from "./playback.js";
import { tr, trc } from "./words.js";

const byId = (id) => document.getElementById(id);
const { cup, games, replays } = JSON.parse(byId("cup").textContent);
const BANNER_MS = 6000, GAME_END_MS = 4500;
const isSigned = cup.unit === "chips";

const ties = cup.rounds.flatMap((round, number) =>
  round.map((tie, place) => Object.assign(tie, { round: number, place, name: byId("bracket").querySelectorAll("h3")[number].textContent })),
);
for (const tie of ties) tie.swapped = tie.game_ids.map((id) => replays[id].bots[0] !== tie.bots[0]);
const moments = ties.flatMap((tie) =>
  tie.decided_by === "bye"
    ? []
    : [
        { tie, kind: "opening" },
        ...tie.game_ids.flatMap((id, game) =>
          framesOf(replays[id]).map((frame, n, all) => ({ tie, kind: n === all.length - 1 ? "game over" : "play", game, frame })),
        ),
        { tie, kind: "result" },
      ],
);
moments.at(-1).kind = "champion";
let at = -1, table = null, bracketShown = "";

// In the order of the tie's bots. A game's own order is by seat.
const inTieOrder = (tie, game, bySeat) => (tie.swapped[game] ? [...bySeat].reverse() : bySeat);
const shareOf = (result, other) => (cup.unit === "wins" ? (1 + Math.sign(result - other)) / 2 : result);

function scoresAfter(tie, count) {
  const results = tie.game_ids.slice(0, count).map((id, game) => inTieOrder(tie, game, replays[id].results));
  return [0, 1].map((side) => results.reduce((total, both) => total + shareOf(both[side], both[1 - side]), 0));
}

function drawBoard(tie, scores) {
  const side = (bot, n) =>
    make(
      "div",
      scores[n] > scores[1 - n] ? "leads" : "",
      drawName("b", bot, cup.seeds),
      make("strong", "", amount(scores[n], isSigned)),
      make("small", "", { chips: tr("chips in this tie"), points: tr("points in this tie"), wins: tr("wins in this tie") }[cup.unit]),
    );
  byId("board").replaceChildren(...(scores ? tie.bots.map(side) : []));
}

function drawBracket(current, isDecided) {
  const ended = ties.indexOf(current) + isDecided, state = `${ended} ${isDecided}`;
  if (state === bracketShown) return;
  bracketShown = state;
  const isOver = (tie) => tie.decided_by === "bye" || ties.indexOf(tie) < ended;
  const line = (tie, side) => {
    const bot = tie.bots[side];
    if (tie.round && !isOver(cup.rounds[tie.round - 1][2 * tie.place + side])) return make("div", "");
    if (bot === undefined) return make("div", "", make("small", ""), make("i", "", trc("in a bracket", "bye")));
    const look = isOver(tie) ? (bot === tie.winner ? "won" : "lost") : "";
    return make("div", look, make("small", "", cup.seeds.indexOf(bot) + 1), drawName("span", bot, cup.seeds));
  };
  byId("bracket").querySelectorAll("ol").forEach((list, number) => {
    const items = cup.rounds[number].map((tie) => make("li", "", make("div", "tie", line(tie, 0), line(tie, 1))));
    if (number === current.round) items[current.place].setAttribute("aria-current", "step");
    list.replaceChildren(...items);
  });
  const frame = byId("bracket"), [box, now] = [frame, frame.querySelector("[aria-current] .tie")].map((e) => e.getBoundingClientRect());
  frame.scrollBy(now.x + now.width / 2 - box.x - box.width / 2, now.y + now.height / 2 - box.y - box.height / 2);
}

function drawPlay({ tie, kind, game, frame }, pace) {
  const replay = replays[tie.game_ids[game]], state = stateAt(replay, frame, null);
  const side = (seat) => (seat === undefined ? seat : seat ^ tie.swapped[game]);
  if (table?.game !== replay) table = Object.assign(new Table(byId("felt"), { rules: replay.rules, names: tie.bots }), { game: replay });
  table.show({ ...state, dealer: side(state.dealer), acting: side(state.acting), seats: inTieOrder(tie, game, state.seats) }, { pace });
  const count = { stage: tie.name, game: game + 1, games };
  byId("heading").textContent =
    game < games ? tr("{stage}: game {game} of {games}", count) : tr("{stage}: level, so it plays on. Game {game}", count);
  const [one, other] = replay.results;
  const ending = one === other ? tr("The game is drawn.") : tr("{bot} wins the game.", { bot: replay.bots[Number(other > one)] });
  const again = game % 2 && !frame.index && frame.scene.number === 1 ? tr("The same cards again, with the seats changed.") + " " : "";
  byId("told").textContent = kind === "game over" ? ending : again + toldAt(replay, frame, null);
  drawBoard(tie, scoresAfter(tie, game + (kind === "game over")));
}

function drawBanner({ tie, kind }) {
  const [one, other] = tie.bots, seed = (bot) => cup.seeds.indexOf(bot) + 1;
  const why = {
    seeding: tr("Still level after {games} games, so the higher seed wins.", { games: tie.game_ids.length }),
    forfeit: tr("Its rival failed, and could not play."),
  }[tie.decided_by];
  const [headline, subline] = {
    opening: [tr("{one} v {other}", { one, other }), tr("Seed {one} against seed {other}", { one: seed(one), other: seed(other) })],
    result: [tr("{bot} goes through", { bot: tie.winner }), why],
    champion: [tr("{bot} wins the cup", { bot: tie.winner }), why],
  }[kind];
  byId("heading").textContent = tie.name;
  byId("headline").textContent = headline;
  byId("subline").textContent = subline ?? "";
  drawBoard(tie, kind === "opening" ? null : tie.scores);
}

function show(wanted, pace = 0) {
  const moment = moments[(at = Math.max(0, Math.min(moments.length - 1, wanted)))];
  byId("stage").className = moment.frame ? "playing" : moment.kind === "champion" ? "crowned" : "";
  if (moment.frame) drawPlay(moment, pace);
  else drawBanner(moment);
  drawBracket(moment.tie, !moment.frame && moment.kind !== "opening");
}

// Play at the end starts the cup again.
const autoplay = new Autoplay(byId("play"), byId("speed"), (pace) => {
  show((at + 1) % moments.length, pace);
  const { kind, frame } = moments[at];
  return { play: frame && stayOf(frame), "game over": GAME_END_MS, champion: 0 }[kind] ?? BANNER_MS;
});

// Returns whether the key means anything here. The show goes on after a skip, and pauses at a single step.
function press(key) {
  const next = (...kinds) => moments.findIndex(({ kind }, n) => kind === "champion" || (n > at && kinds.includes(kind)));
  const target = { Home: 0, ArrowLeft: at - 1, ArrowRight: at + 1, PageDown: next("game over", "result"), End: next("result") }[key];
  if (key === " ") autoplay.toggle();
  if (target === undefined) return key === " ";
  const goesOn = autoplay.isPlaying && !key.startsWith("Arrow");
  autoplay.pause();
  if (goesOn) {
    at = target - 1;
    autoplay.toggle();
  } else show(target, key === "ArrowRight" ? 1 : 0);
  return true;
}

for (const button of document.querySelectorAll("button[data-key]")) button.addEventListener("click", () => press(button.dataset.key));
document.addEventListener("keydown", (event) => {
  const isTaken = event.altKey || event.ctrlKey || event.metaKey || (event.key === " " && event.target.closest("button, select"));
  if (!isTaken && press(event.key)) event.preventDefault();
});
byId("bracket").style.setProperty("--ties", cup.rounds[0].length);
autoplay.toggle();
