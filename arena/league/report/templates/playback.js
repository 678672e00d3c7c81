// A told game, as story.py gives it, turned into states of a table; and the clock that plays one by itself.
import { cardName } from "./table.js";
import { trc, trn } from "./words.js";

let story = null;

// A frame is the moment after one step. A game that was cut short has only the moment at which it stopped.
export function framesOf(replay) {
  const frames = replay.scenes.flatMap((scene) => scene.steps.map((step, index) => ({ scene, step, index })));
  return replay.is_cut_short ? frames.slice(-1) : frames;
}

export function settledAt(replay, { scene, step }) {
  return replay.scenes.slice(0, replay.scenes.indexOf(scene) + (step.kind === "score"));
}

// As the seat `watcher` saw it, or with all the cards if that is null.
export function stateAt(replay, frame, watcher) {
  const { scene, step: last, index } = frame, { rules } = replay;
  const newHand = () => ({ steps: [], isShown: false, status: "", publicStatus: "" });
  const seats = replay.bots.map(() => ({ bet: 0, hands: [newHand()] }));
  for (const step of scene.steps.slice(0, index + 1)) {
    if (step.kind === "showdown") seats.forEach((seat) => (seat.hands[0].isShown = true));
    if (step.seat === undefined) continue;
    const seat = seats[step.seat];
    if (step.kind === "bet") seat.bet = scene.bets[step.seat];
    if (step.kind === "extra") seat.hands.push(newHand());
    const hand = seat.hands.at(-1);
    if (step.kind === "card") hand.steps.push(step);
    if (step.status) Object.assign(hand, { status: step.status, publicStatus: step.public_status ?? step.status });
    hand.isShown ||= Boolean(step.shows);
  }
  const scores = settledAt(replay, frame).at(-1)?.scores ?? seats.map(() => (rules.game === "bank" ? rules.chips : 0));
  const seen = ({ steps, isShown, status, publicStatus }, seat) => {
    const isOpen = isShown || watcher === null || watcher === seat;
    const cards = steps.map((step, n) => ((n || isOpen) && step.card) || null);
    return { cards, isFaceDown: !isShown, total: isOpen ? steps.at(-1)?.total : "", status: isOpen ? status : publicStatus };
  };
  return {
    round: scene.number,
    dealer: scene.dealer,
    acting: last.seat,
    seats: seats.map(({ bet, hands }, seat) => ({
      bet,
      score: replay.is_cut_short ? null : scores[seat],
      gain: last.kind === "score" ? scene.gains[seat] : null,
      hands: hands.map((hand) => seen(hand, seat)),
    })),
  };
}

// The step in a sentence. The page has story.py's `sentences()`, with the id "story".
export function toldAt(replay, { step }, watcher) {
  const bot = replay.bots[step.seat], code = step.card ?? step.first_card;
  if (step.kind === "bet") return trn("{bot} bets {n} chip.", "{bot} bets {n} chips.", step.bet, { bot });
  story ??= JSON.parse(document.getElementById("story").textContent);
  const says = watcher === null || watcher === step.seat ? step.says : (step.public ?? step.says);
  const values = { bot, card: code && cardName(code, replay.rules), total: step.total };
  return story[says].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

// How long a frame stays at the usual speed, in milliseconds.
export function stayOf({ step }) {
  return { round: 600, bet: 700, showdown: 1400, score: 1800 }[step.kind] ?? 900;
}

// Works a button and a menu of speeds. `advance(pace)` shows what comes next, and returns how long that stays,
// or 0 at the end.
export class Autoplay {
  #timer = null;

  constructor(button, speeds, advance) {
    Object.assign(this, { button, speeds, advance });
    button.addEventListener("click", () => this.toggle());
  }

  get isPlaying() {
    return this.#timer !== null;
  }

  toggle() {
    if (this.isPlaying) return this.pause();
    this.button.textContent = trc("playback", "Pause");
    this.#tick();
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.button.textContent = trc("playback", "Play");
  }

  #tick() {
    const pace = Number(this.speeds.value), stay = this.advance(pace);
    if (stay) this.#timer = setTimeout(() => this.#tick(), stay / pace);
    else this.pause();
  }
}
