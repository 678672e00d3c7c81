// The replay viewer, and the charts' legends. All text goes in as text nodes, never as markup.
const byId = (id) => document.getElementById(id);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function amount(value, signed = false) {
  const whole = Math.trunc(Math.abs(value)), half = value % 1 ? "½" : "";
  return (value < 0 ? "-" : signed && value ? "+" : "") + (whole || !half ? whole : "") + half;
}

const FIGURES = {
  italian: { 1: "A", J: "F", N: "C", K: "R" },
  spanish: { J: "10", N: "11", K: "12" },
  french: { 1: "A", N: "Q" },
};

function drawCard(step, isHidden, isFaceDown, rules) {
  const card = make("span", isHidden ? "card back" : `card ${rules.deck} suit-${step.card[1]}`);
  card.setAttribute("role", "img");
  card.setAttribute("aria-label", isHidden ? "a card face down" : step.card_name + (isFaceDown ? ", face down" : ""));
  if (isHidden) return card;
  const [rank, suit] = step.card;
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#${rules.deck}-${suit}`);
  svg.append(use);
  const worth = step.card === "Kd" && rules.matta !== "none" ? "matta" : "JNK".includes(rank) ? "½" : "";
  card.append(make("b", "", FIGURES[rules.deck][rank] ?? rank), svg, make("small", "", worth));
  card.classList.toggle("down", isFaceDown);
  card.dataset.code = step.card;
  return card;
}

// What lies before each seat once `steps` have happened. A seat has further hands for its extra plays.
function places(replay, scene, steps) {
  const newHand = () => ({ cards: [], isShown: false, status: "", publicStatus: "" });
  const seats = replay.bots.map(() => ({ bet: 0, hands: [newHand()] }));
  for (const step of steps) {
    if (step.kind === "showdown") seats.forEach((seat) => (seat.hands[0].isShown = true));
    if (step.seat === undefined) continue;
    const seat = seats[step.seat];
    if (step.kind === "bet") seat.bet = scene.bets[step.seat];
    if (step.kind === "extra") seat.hands.push(newHand());
    const hand = seat.hands.at(-1);
    if (step.card) hand.cards.push(step);
    if (step.status) Object.assign(hand, { status: step.status, publicStatus: step.public_status ?? step.status });
    hand.isShown ||= Boolean(step.shows);
  }
  return seats;
}

function drawHand(hand, isKnown, rules) {
  const isOpen = isKnown || hand.isShown;
  const cards = hand.cards.map((step, n) => drawCard(step, !n && !isOpen, !n && !hand.isShown, rules));
  const facts = isOpen ? [hand.cards.at(-1)?.total, hand.status] : [hand.publicStatus];
  return make("div", "hand", ...cards, make("span", "facts", facts.filter(Boolean).join(", ")));
}

class Viewer {
  constructor(replays, start) {
    this.replays = replays;
    this.open(0);
    byId("seat").value = start.seat;
    this.at = this.frames.findIndex(({ scene }) => scene.number === Number(start.round));
    this.draw();
  }

  open(number) {
    this.replay = this.replays[number];
    this.frames = this.replay.scenes.flatMap((scene) => scene.steps.map((_, index) => ({ scene, index })));
    this.at = 0;
    const seats = this.replay.bots.map((bot, seat) => new Option(`what ${bot} saw`, seat));
    byId("seat").replaceChildren(new Option("all the cards", ""), ...seats);
    byId("faults").replaceChildren(...this.replay.faults.map((fault) => make("li", "", fault)));
    byId("ids").textContent = `Game ${this.replay.game_id}, deal ${this.replay.deal_id}.`;
  }

  // Returns whether the key means anything here.
  press(key) {
    const isRoundEnd = ({ scene, index }) => index === scene.steps.length - 1;
    const last = this.frames.length - 1;
    const target = {
      Home: () => 0,
      End: () => last,
      ArrowLeft: () => this.at - 1,
      ArrowRight: () => this.at + 1,
      PageUp: () => this.frames.findLastIndex((frame, n) => n < this.at && isRoundEnd(frame)),
      PageDown: () => this.frames.findIndex((frame, n) => n === last || (n > this.at && isRoundEnd(frame))),
    }[key];
    if (!target) return false;
    this.at = Math.max(0, Math.min(last, target()));
    this.draw();
    return true;
  }

  draw() {
    const { replay } = this, { scene, index } = this.frames[this.at], step = scene.steps[index];
    const viewer = byId("seat").value === "" ? null : Number(byId("seat").value);
    const knows = (seat) => viewer === null || viewer === seat;
    const settled = scene.number - (step.kind === "score" ? 0 : 1);
    const seats = places(replay, scene, scene.steps.slice(0, index + 1));
    byId("felt").replaceChildren(...seats.map((seat, n) => this.drawSeat(seat, n, scene, step, knows(n), settled)));
    const words = knows(step.seat) ? step.text : (step.public ?? step.text);
    const ending = this.at === this.frames.length - 1 ? ` ${this.ending()}` : "";
    byId("told").replaceChildren(
      make("span", "quiet", `Round ${scene.number} of ${replay.scenes.length}. `),
      `${step.seat === undefined ? "" : `${replay.bots[step.seat]} `}${words}.${ending}`,
    );
    this.drawSheet(settled);
  }

  drawSeat(seat, number, scene, step, isKnown, settled) {
    const { rules, bots, scenes } = this.replay, isBankGame = rules.game === "bank";
    const score = settled ? scenes[settled - 1].scores[number] : isBankGame ? rules.chips : 0;
    const gain = step.kind === "score" ? ` (${amount(scene.gains[number], true)})` : "";
    const role = number === scene.dealer ? [make("span", "tag", isBankGame ? "bank" : "dealer")] : [];
    const bet = seat.bet ? [make("span", "tag bet", `bet ${seat.bet}`)] : [];
    const element = make(
      "div",
      number === step.seat ? "seat acting" : "seat",
      make("div", "who", make("b", "", bots[number]), ...role, ...bet),
      make("div", "score", `${amount(score)} ${isBankGame ? "chips" : "points"}${gain}`),
      ...seat.hands.map((hand) => drawHand(hand, isKnown, rules)),
    );
    // Down one side of the table and up the other: anticlockwise in Spain, clockwise elsewhere.
    const rows = Math.ceil(bots.length / 2), goesDown = number < rows;
    const isLeft = goesDown === (rules.deck === "spanish");
    element.style.gridArea = `${goesDown ? number + 1 : 2 * rows - number} / ${isLeft ? 1 : 2}`;
    return element;
  }

  drawSheet(settled) {
    const { bots, scenes, rules } = this.replay;
    const row = (tag, cells) => make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
    const rows = scenes.slice(0, settled).map((scene) => row("td", [scene.number, ...scene.scores.map((s) => amount(s))]));
    byId("sheet").replaceChildren(
      make("caption", "", rules.game === "bank" ? "Chips after each round" : "Score sheet"),
      make("thead", "", row("th", ["round", ...bots])),
      make("tbody", "", ...rows),
    );
    const frame = byId("sheet").parentElement;
    frame.style.setProperty("--seats", bots.length);
    frame.scrollTop = frame.scrollHeight;
  }

  ending() {
    const { bots, results } = this.replay, best = Math.max(...results);
    const winners = bots.filter((_, seat) => results[seat] === best);
    return `Game over: ${winners.join(" and ")} ${winners.length > 1 ? "share the win" : "wins"}.`;
  }
}

if (byId("viewer")) {
  const viewer = new Viewer(JSON.parse(byId("games").textContent), byId("viewer").dataset);
  byId("seat").addEventListener("change", () => viewer.draw());
  byId("game").addEventListener("change", ({ target }) => {
    viewer.open(target.selectedIndex);
    viewer.draw();
  });
  for (const button of byId("viewer").querySelectorAll("button")) {
    button.addEventListener("click", () => viewer.press(button.dataset.key));
  }
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.altKey || event.ctrlKey || event.metaKey || target.matches("select, .scroll")) return;
    // The other keys also scroll the page, so they count only inside the viewer.
    const isForViewer = byId("viewer").contains(target) || key.startsWith("Arrow");
    if (isForViewer && viewer.press(key)) event.preventDefault();
  });
}

for (const history of document.querySelectorAll(".history")) {
  for (const button of history.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      const isPicked = button.getAttribute("aria-pressed") === "false";
      button.setAttribute("aria-pressed", isPicked);
      const lines = history.querySelectorAll(`.chart .${button.firstChild.classList[0]}`);
      lines.forEach((line) => line.classList.toggle("picked", isPicked));
      history.classList.toggle("picking", Boolean(history.querySelector(".picked")));
    });
  }
}
