// The drawing of a table. It knows no rules and keeps no game: it shows the state that it is given.
//
// A page needs `stylesheet()`, `script_words()` and `card_sprite(decks)` of render.py. `script("table.js")` is this module.
//
//   const table = new Table(element, { rules, names, me });
//   await table.show(state);
//   drawSheet(tableElement, { rules, names }, [{ number: 1, scores: [510, 490] }]);
//
// rules    As in JSON. Only `game`, `deck`, `matta` and `rounds` are read.
// names    By seat.
// me       Optional: the seat that sits nearest, with larger cards.
// state    { round, dealer, acting, seats }. `dealer` and `acting` are seats, and may be left out.
// a seat   { score, gain, bet, hasFault, hands }. All but `hands` may be left out. `gain` is for a round's end.
// a hand   { cards, isFaceDown, total, status }. A seat's further hands are its extra plays.
//          `cards` are codes such as "Kd", with null for one that the watcher may not see: that is drawn as a back.
//          `isFaceDown` marks a first card that the watcher sees and the others do not.
//          `total` is text, such as "4½". `status` is "", "stood", "bust", "reale" or "out".
//
// `show` deals the cards that are new since the last state, one after another, and turns up those that were backs.
// Its promise is kept when they lie still. `show(state, { pace: 2 })` is twice as fast, and `{ pace: 0 }` moves nothing.
// Nor does anything move for someone who has asked for reduced motion.
// Each card and seat has a name for a screen reader. Telling what has just happened is the caller's job.
// All text goes in as text nodes, never as markup.
import { tr, trc, trn } from "./words.js";

const STATUSES = { stood: trc("a hand", "stood"), bust: trc("a hand", "bust"), reale: trc("a hand", "reale"), out: trc("a hand", "out") };
// English says the same of one's own seat. Other languages take the second person.
const OWN_STATUSES = { ...STATUSES, stood: trc("your hand", "stood"), bust: trc("your hand", "bust"), out: trc("your hand", "out") };
const DEAL_MS = 320;

export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export function makeSvg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// Points or chips: "4½", "-20", and if `signed`, "+20".
export function amount(value, signed = false) {
  const whole = Math.trunc(Math.abs(value)), half = value % 1 ? "½" : "";
  return (value < 0 ? "-" : signed && value ? "+" : "") + (whole || !half ? whole : "") + half;
}

// "20 chips", "4½ points". A half takes the plural.
function amountIn(value, hasBank) {
  const n = value % 1 ? 2 : Math.abs(value), values = { amount: amount(value) };
  return hasBank ? trn("{amount} chip", "{amount} chips", n, values) : trn("{amount} point", "{amount} points", n, values);
}

const isMatta = (code, rules) => code === "Kd" && rules.game === "bank" && rules.matta !== "none";

export function cardName(code, rules) {
  const card = document.getElementById(`${rules.deck}-${code}`).dataset.name;
  return isMatta(code, rules) ? tr("{card} (matta)", { card }) : card;
}

// With `code` null, a card's back.
export function drawCard(code, rules, isFaceDown = false) {
  const use = (id) => makeSvg("use", { href: `#${id}` });
  const card = makeSvg("svg", { class: "card back", viewBox: "0 0 60 92", role: "img", "aria-label": tr("a card face down") });
  if (!code) {
    card.append(use("card-back"));
    return card;
  }
  const name = cardName(code, rules);
  card.append(use(`${rules.deck}-${code}`), ...(isMatta(code, rules) ? [use("card-matta")] : []));
  card.setAttribute("class", `card ${rules.deck}${isFaceDown ? " down" : ""}`);
  card.setAttribute("aria-label", isFaceDown ? tr("{card}, face down", { card: name }) : name);
  card.dataset.code = code;
  return card;
}

// A pile that grows with the bet, and its words.
export function drawChips(count, words) {
  const pile = [0, 20, 50, 100].filter((least) => count >= least);
  const chip = () => makeSvg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, makeSvg("use", { href: "#chip" }));
  return make("span", "chips", ...pile.map(chip), words);
}

// A name that has to be cut keeps each place at which it parts from another of `names`.
export function drawName(tag, name, names) {
  const letters = [...name];
  const partings = names.map((other) => {
    const others = [...other];
    let at = letters.findIndex((letter, n) => letter !== others[n]);
    while (at > 0 && /\d\d/.test(letters[at - 1] + letters[at])) at--;
    return at;
  });
  const cuts = [...new Set([0, ...partings.filter((at) => at > 2)])].sort((a, b) => a - b);
  const parts = cuts.map((at, n) => letters.slice(at, cuts[n + 1]));
  const spans = parts.map((part) => make("span", part.length > 4 ? "long" : "", part.join("")));
  return Object.assign(make(tag, "bot-name", ...spans), { title: name });
}

// `rounds` are those that are settled. The sheet's parent may scroll, and is kept at the last of them.
export function drawSheet(sheet, { rules, names }, rounds) {
  const heads = [trc("column", "round"), ...names.map((name) => drawName("span", name, names))];
  const row = ({ number, scores }) => {
    const leads = (score) => score === Math.max(...scores) && score > Math.min(...scores);
    return make("tr", "", make("td", "", number), ...scores.map((score) => make("td", leads(score) ? "leads" : "", amount(score))));
  };
  sheet.classList.add("sheet");
  sheet.replaceChildren(
    make("caption", "", rules.game === "bank" ? tr("Chips after each round") : tr("Score sheet")),
    make("thead", "", make("tr", "", ...heads.map((head) => make("th", "", head)))),
    make("tbody", "", ...rounds.map(row)),
  );
  sheet.parentElement.scrollTop = sheet.parentElement.scrollHeight;
}

export class Table {
  #element;
  #last = null;

  constructor(element, { rules, names, me = null }) {
    Object.assign(this, { rules, names, me });
    this.#element = element;
    element.classList.add("table");
  }

  show(state, { pace = 1 } = {}) {
    const count = this.names.length, seats = state.seats.map((seat, number) => this.#drawSeat(seat, number, state));
    const stock = drawCard(null, this.rules);
    stock.setAttribute("class", "card stock");
    stock.setAttribute("aria-hidden", true);
    const [far, near] = this.#sides().map((side) => side.map((number) => seats[number]));
    const size = count > 4 ? "crowded" : count > 2 ? "many" : "pair";
    this.#element.replaceChildren(
      make(
        "div",
        `felt ${size} ${this.rules.deck === "spanish" ? "anticlockwise" : "clockwise"}${this.me === null ? "" : " seated"}`,
        make("div", "side far", ...far),
        make("div", "middle", stock, make("span", "", tr("Round {round} of {rounds}", { round: state.round, rounds: this.rules.rounds }))),
        make("div", "side near", ...near),
      ),
    );
    const before = this.#last?.round === state.round ? this.#last : null;
    this.#last = structuredClone(state);
    const isStill = !pace || matchMedia("(prefers-reduced-motion: reduce)").matches;
    return Promise.allSettled(isStill ? [] : this.#move(state, before, seats, stock, DEAL_MS / pace));
  }

  // The far side and the near one, each in playing order. The stylesheet turns them the way that play goes.
  #sides() {
    const count = this.names.length, near = this.me === null ? Math.floor(count / 2) : 1;
    const order = this.names.map((_, n) => (n + (this.me === null ? 0 : this.me + 1)) % count);
    return [order.slice(0, count - near), order.slice(count - near)];
  }

  #drawSeat({ score, gain, bet, hasFault, hands }, number, { dealer, acting }) {
    const hasBank = this.rules.game === "bank", name = this.names[number], isOwn = number === this.me;
    const deals = isOwn ? trc("your seat's tag", "dealer") : trc("a seat's tag", "dealer");
    const staked = { amount: amount(bet ?? 0) };
    const bets = isOwn ? trc("your seat's tag", "bet {amount}", staked) : trc("a seat's tag", "bet {amount}", staked);
    const facts = [
      score != null && make("span", "", amountIn(score, hasBank)),
      gain != null && make("b", gain > 0 ? "gain up" : "gain", amount(gain, true)),
      number === dealer && make("span", "tag", hasBank ? trc("a seat's tag", "bank") : deals),
      bet > 0 && make("span", "bet", drawChips(bet, bets)),
      hasFault && make("span", "tag fault", trc("a seat's tag", "fault")),
    ];
    const seat = make(
      "div",
      number === acting ? "seat acting" : "seat",
      make("div", "who", drawName("b", name, this.names)),
      make("div", "score", ...facts),
      ...hands.map((hand, n) => this.#drawHand(hand, n, isOwn ? OWN_STATUSES : STATUSES)),
    );
    seat.setAttribute("role", "group");
    seat.setAttribute("aria-label", name);
    seat.dataset.seat = number;
    return seat;
  }

  #drawHand({ cards, isFaceDown, total, status }, number, statuses) {
    const drawn = cards.map((code, n) => make("span", "", drawCard(code, this.rules, isFaceDown && !n)));
    const look = status === "bust" ? " bust" : total === "7½" ? " best" : "";
    return make(
      "div",
      "hand",
      number > 0 && make("span", "extra", tr("Extra play {number}, earned by 7½", { number })),
      make("span", "cards", ...drawn),
      make("span", `facts${look}`, [total, statuses[status]].filter(Boolean).join(", ")),
    );
  }

  // Returns a promise for each card that moves. They are dealt in playing order.
  #move(state, before, seats, stock, duration) {
    const from = stock.getBoundingClientRect(), moves = [];
    let dealt = 0;
    seats.forEach((_, turn) => {
      const number = ((state.dealer ?? -1) + 1 + turn) % seats.length;
      seats[number].querySelectorAll(".cards").forEach((hand, h) => {
        const had = before?.seats[number].hands[h]?.cards ?? [];
        hand.querySelectorAll(".card").forEach((card, n) => {
          const to = card.getBoundingClientRect(), timing = { duration, easing: "ease-out", fill: "backwards" };
          if (n >= had.length) {
            const start = `translate(${from.x - to.x}px, ${from.y - to.y}px) scale(0.6) rotate(-25deg)`;
            const frames = [{ transform: start, opacity: 0 }, { opacity: 1, offset: 0.15 }, { transform: "none" }];
            moves.push(card.animate(frames, { ...timing, delay: (dealt++ * duration) / 2 }));
          } else if (!had[n] && card.dataset.code) {
            moves.push(card.animate({ transform: ["scaleX(0)", "none"] }, timing));
          }
        });
      });
    });
    return moves.map((move) => move.finished);
  }
}
