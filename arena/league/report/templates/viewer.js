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

function drawHand(hand, number, isKnown, rules) {
  const isOpen = isKnown || hand.isShown;
  const cards = hand.cards.map((step, n) => drawCard(step, !n && !isOpen, !n && !hand.isShown, rules));
  const facts = isOpen ? [hand.cards.at(-1)?.total, hand.status] : [hand.publicStatus];
  const label = number ? [make("span", "extra", `Extra play ${number}, earned by 7½`)] : [];
  return make("div", "hand", ...label, ...cards, make("span", "facts", facts.filter(Boolean).join(", ")));
}

function drawName(tag, bot) {
  return Object.assign(make(tag, "bot-name", bot), { title: bot });
}

// The seats go round the table: anticlockwise in Spain, clockwise elsewhere. The stylesheet picks which way it lies.
function placeSeat(element, number, rules) {
  const side = Math.ceil(rules.seats / 2), goesOut = number < side;
  const along = goesOut ? number + 1 : 2 * side - number, isLeft = goesOut === (rules.deck === "spanish");
  element.style.setProperty("--upright", `${along} / ${isLeft ? 1 : 2}`);
  element.style.setProperty("--across", `${isLeft ? 2 : 1} / ${along}`);
}

function faultText({ kind, message }) {
  return message ? `(${kind}): ${message}` : `(${kind})`;
}

class Viewer {
  constructor(replays) {
    this.replays = replays;
    this.open(0);
  }

  open(number) {
    const watched = this.replay?.bots[byId("seat").value];
    const { bots, scenes, rules, start } = (this.replay = this.replays[number]);
    this.frames = scenes.flatMap((scene) => scene.steps.map((_, index) => ({ scene, index })));
    byId("game").selectedIndex = number;
    const views = [new Option("all the cards", ""), ...bots.map((bot, seat) => new Option(`what ${bot} saw`, seat))];
    byId("seat").replaceChildren(...(this.replay.only_seat ? [views[(start.seat ?? -1) + 1]] : views));
    if (!this.replay.only_seat) byId("seat").selectedIndex = (start.seat ?? bots.indexOf(watched)) + 1;
    const part = scenes.filter(({ steps }) => steps.length).length < rules.rounds ? " The page has this round alone." : "";
    byId("about").replaceChildren("Variant ", make("b", "", this.replay.variant), `: ${this.replay.summary}.${part}`);
    byId("ids").textContent = `Game ${this.replay.game_id}, deal ${this.replay.deal_id}.`;
    byId("viewer").classList.toggle("crowded", bots.length > 4);
    this.listFaults();
    this.goTo(start);
  }

  listFaults() {
    const { bots, faults, unmarked } = this.replay;
    const items = faults.map((fault) => {
      const link = Object.assign(make("a", "", `Fault of ${bots[fault.seat]} in round ${fault.round}`), { href: "#viewer" });
      link.addEventListener("click", () => this.goTo(fault));
      return make("li", "", link, ` ${faultText(fault)}`);
    });
    for (const seat of unmarked) {
      const had = faults.some((fault) => fault.seat === seat) ? "may have had more faults" : "had a fault";
      items.push(make("li", "", `${bots[seat]} ${had} in this game. Only a match's first faults are marked.`));
    }
    if (items.length) items.push(make("li", "", "At a fault the referee stands, or bets the minimum, for the bot."));
    byId("faults").replaceChildren(...items);
  }

  goTo({ round, step }) {
    this.at = this.frames.findIndex(({ scene, index }) => scene.number === round && index === step);
    this.draw();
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

  // The buttons stay at the top of the screen, and this brings the table, or at least the play, in below them.
  reveal() {
    const top = byId("told").parentElement.offsetHeight;
    const isTooTall = byId("felt").offsetHeight + top > innerHeight;
    const play = isTooTall ? byId("felt").querySelector(".acting") : byId("felt");
    play?.style.setProperty("scroll-margin-top", `${top}px`);
    play?.scrollIntoView({ block: "nearest" });
  }

  draw() {
    const { replay } = this, { scene, index } = this.frames[this.at], step = scene.steps[index];
    const viewer = byId("seat").value === "" ? null : Number(byId("seat").value);
    const knows = (seat) => viewer === null || viewer === seat;
    const settled = replay.scenes.slice(0, replay.scenes.indexOf(scene) + (step.kind === "score"));
    const faults = replay.faults.filter((fault) => fault.round === scene.number && fault.step <= index);
    const seats = places(replay, scene, scene.steps.slice(0, index + 1));
    const now = { scene, step, faults, scores: settled.at(-1)?.scores };
    byId("felt").replaceChildren(...seats.map((seat, n) => this.drawSeat(seat, n, knows(n), now)));
    const words = knows(step.seat) ? step.text : (step.public ?? step.text);
    const ending = scene.number === replay.rules.rounds && step.kind === "score" ? ` ${this.ending()}` : "";
    const mark = (fault) => [" ", make("mark", "", `Fault of ${replay.bots[fault.seat]} ${faultText(fault)}`)];
    byId("told").replaceChildren(
      make("span", "quiet", `Round ${scene.number} of ${replay.rules.rounds}. `),
      `${step.seat === undefined ? "" : `${replay.bots[step.seat]} `}${words}.${ending}`,
      ...faults.filter((fault) => fault.step === index).flatMap(mark),
    );
    this.drawSheet(settled);
  }

  drawSeat(seat, number, isKnown, { scene, step, faults, scores }) {
    const { rules, bots } = this.replay, isBankGame = rules.game === "bank";
    const score = scores?.[number] ?? (isBankGame ? rules.chips : 0);
    const gain = step.kind === "score" ? ` (${amount(scene.gains[number], true)})` : "";
    const tags = [
      number === scene.dealer && make("span", "tag", isBankGame ? "bank" : "dealer"),
      seat.bet && make("span", "tag bet", `bet ${seat.bet}`),
      faults.some((fault) => fault.seat === number) && make("span", "tag fault", "fault"),
    ];
    const element = make(
      "div",
      number === step.seat ? "seat acting" : "seat",
      make("div", "who", drawName("b", bots[number])),
      make("div", "score", make("span", "", `${amount(score)} ${isBankGame ? "chips" : "points"}${gain}`), ...tags.filter(Boolean)),
      ...seat.hands.map((hand, n) => drawHand(hand, n, isKnown, rules)),
    );
    placeSeat(element, number, rules);
    return element;
  }

  drawSheet(settled) {
    const { bots, rules } = this.replay;
    const row = (tag, cells) => make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
    byId("sheet").replaceChildren(
      make("caption", "", rules.game === "bank" ? "Chips after each round" : "Score sheet"),
      make("thead", "", row("th", ["round", ...bots.map((bot) => drawName("span", bot))])),
      make("tbody", "", ...settled.map((scene) => row("td", [scene.number, ...scene.scores.map((s) => amount(s))]))),
    );
    const frame = byId("sheet").parentElement;
    frame.scrollTop = frame.scrollHeight;
  }

  ending() {
    const { bots, results } = this.replay, best = Math.max(...results);
    const winners = bots.filter((_, seat) => results[seat] === best);
    return `Game over: ${winners.join(" and ")} ${winners.length > 1 ? "share the win" : "wins"}.`;
  }
}

if (byId("viewer")) {
  const viewer = new Viewer(JSON.parse(byId("games").textContent));
  byId("seat").addEventListener("change", () => viewer.draw());
  byId("game").addEventListener("change", ({ target }) => viewer.open(target.selectedIndex));
  for (const link of document.querySelectorAll("a[data-game]")) {
    link.addEventListener("click", () => viewer.open(Number(link.dataset.game)));
  }
  for (const button of byId("viewer").querySelectorAll("button")) {
    button.addEventListener("click", () => viewer.press(button.dataset.key) && viewer.reveal());
  }
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    // The viewer's own menus keep only ↑ and ↓: a → that moved the seat menu would show the next seat's hidden card.
    // Outside it, only ← and → count, since the other keys scroll the page; and a form or a table keeps those too.
    const isInside = byId("viewer").contains(target);
    const isTaken = target.closest(isInside ? ".scroll" : ".scroll, input, select, textarea");
    if (isTaken || !(isInside || key.startsWith("Arrow")) || !viewer.press(key)) return;
    event.preventDefault();
    if (isInside) viewer.reveal();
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
