// A game's review beside its replay: the expected result, the mistakes, and each move's cost and each card's luck.
//
// The expected result and the luck know the face-down cards. So one seat's view has them only after the showdown.
import { drawCard, drawName, make, makeSvg } from "./table.js";
import { tr, trc, trNumber } from "./words.js";

const UNITS = {
  chips: { graph: tr("Expected gain by the end of the game, in chips"), costs: (cost) => tr("It costs {cost} chips on average.", { cost }) },
  points: { graph: tr("Expected points at the end of the game"), costs: (cost) => tr("It costs {cost} points on average.", { cost }) },
  wins: { graph: tr("Chance of winning the game"), costs: (cost) => tr("It takes {cost} off the chance of winning.", { cost }) },
};
const DID = { hit: trc("after a name", "hits"), stand: trc("after a name", "stands") };
const BETTER = { hit: tr("Better: hit."), stand: tr("Better: stand.") };
const COSTLIEST = 5;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const didText = (move) => DID[move] ?? trc("after a name", "bets {bet}", { bet: move });
const betterText = (move) => BETTER[move] ?? tr("Better: bet {bet}.", { bet: move });

function slipText(round, bot, move) {
  if (move === "hit") return tr("Round {round}: {bot} hits.", { round, bot });
  if (move === "stand") return tr("Round {round}: {bot} stands.", { round, bot });
  return tr("Round {round}: {bot} bets {bet}.", { round, bot, bet: move });
}

export class Review {
  // `goTo(n)` shows the nth of `frames`.
  constructor(element, replay, frames, goTo) {
    Object.assign(this, { element, replay, frames, goTo, ...replay.review });
  }

  figure(value, error = 0, signed = false) {
    const [scale, decimals, mark] = this.unit === "wins" ? [100, 1, "%"] : [1, 2, ""];
    const [size, doubt] = [Math.abs(value), error].map((each) => Number((each * scale).toFixed(decimals)));
    const written = (number) => trNumber(number, { minimumFractionDigits: decimals });
    if (value > 0 && !signed && !size) return tr("under {least}", { least: written(10 ** -decimals) + mark });
    const sign = !size ? "" : value < 0 ? "-" : signed ? "+" : "";
    return `${sign}${written(size)}${doubt ? ` ± ${written(doubt)}` : ""}${mark}`;
  }

  decisionAt({ step }, watcher) {
    return [null, step.seat].includes(watcher) ? step.decision : undefined;
  }

  // Their places among the frames.
  mistakes(watcher) {
    const isMistake = (decision) => decision?.cost > 0 && !decision.is_fault;
    return [...this.frames.keys()].filter((at) => isMistake(this.decisionAt(this.frames[at], watcher)));
  }

  // After the last, the first again.
  nextMistake(at, watcher) {
    const mistakes = this.mistakes(watcher);
    return mistakes.find((each) => each > at) ?? mistakes[0] ?? at;
  }

  // Of the mistake at this frame, if there is one.
  verdict(at, watcher) {
    if (!this.mistakes(watcher).includes(at)) return "";
    const { better, cost, error } = this.frames[at].step.decision;
    return `${betterText(better)} ${UNITS[this.unit].costs(this.figure(cost, error))}`;
  }

  draw(at, watcher) {
    const part = (name) => this.element.querySelector(`#review-${name}`), { scene } = this.frames[at];
    const isOver = this.frames.some((f, n) => n <= at && f.scene === scene && ["showdown", "score"].includes(f.step.kind));
    const isKnown = (frame) => watcher === null || frame.scene !== scene || isOver;
    const seats = (watcher ?? this.seat) === null ? [...this.replay.bots.keys()] : [watcher ?? this.seat];
    const isJudged = watcher === null || [null, watcher].includes(this.seat);
    part("graph").replaceChildren(...(this.start ? this.drawGraph(at, watcher, seats, isKnown) : []));
    part("totals").replaceChildren(...this.drawTotals(seats, isJudged));
    part("round").replaceChildren(...this.drawRound(at, watcher, isKnown));
    part("mistakes").replaceChildren(...this.drawCostliest(watcher, isJudged));
    part("rough").hidden = !this.frames.some(({ step }) => step.decision?.error || step.luck?.error);
    part("hidden").hidden = watcher === null || !this.start;
  }

  drawGraph(at, watcher, seats, isKnown) {
    const { frames } = this, all = [this.start, ...frames.map(({ step }) => step.expected)];
    const values = all.flatMap((expected) => seats.map((seat) => expected[seat]));
    const least = Math.min(...values), most = Math.max(...values, least + 1);
    const [low, high] = this.unit === "wins" ? [0, 1] : [Math.floor(least), Math.ceil(most)];
    const x = (n) => (100 * n) / Math.max(1, frames.length - 1), y = (value) => (100 * (high - value)) / (high - low);
    const point = (n, seat) => `${x(n).toFixed(2)} ${y(frames[n].step.expected[seat]).toFixed(2)}`;
    const shown = [...frames.keys()].filter((n) => isKnown(frames[n]) || !frames[n].index);
    const starts = [...frames.keys()].filter((n) => !frames[n].index), level = { wins: 0.5, chips: 0 }[this.unit];
    const path = (name, d) => makeSvg("path", { class: name, d });
    const svg = makeSvg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": UNITS[this.unit].graph },
      path("guide", starts.map((n) => `M${x(n)} 0V100`).join("")),
      path("level", level >= low && level <= high ? `M0 ${y(level)}H100` : ""),
      ...seats.map((seat) => path(`line colour-${seat % 7} dash-${Math.floor(seat / 7)}`, `M${shown.map((n) => point(n, seat)).join("L")}`)),
      ...this.mistakes(watcher)
        .filter((n) => shown.includes(n))
        .map((n) => path("slip", `M${point(n, frames[n].step.seat)}h0`)),
      path("now", `M${x(at)} 0V100`),
    );
    svg.addEventListener("click", ({ clientX }) => {
      const box = svg.getBoundingClientRect();
      this.goTo(Math.round(((clientX - box.left) / box.width) * (frames.length - 1)));
    });
    const end = (value) => make("span", "", this.unit === "wins" ? `${100 * value}%` : trNumber(value));
    const rounds = [frames[0], frames.at(-1)].map(({ scene }) => make("span", "", tr("round {round}", { round: scene.number })));
    return [make("figcaption", "", UNITS[this.unit].graph), make("div", "axis", end(high), end(low)), svg, make("div", "ends", ...rounds)];
  }

  drawTotals(seats, isJudged) {
    const { bots } = this.replay, slips = this.mistakes(null).map((at) => this.frames[at].step);
    const row = (seat) => {
      const costs = slips.filter((step) => step.seat === seat).map((step) => step.decision);
      const lucks = this.frames.filter(({ step }) => step.seat === seat && step.luck).map(({ step }) => step.luck);
      const total = (items, key) => [sum(items.map((item) => item[key])), Math.hypot(...items.map((item) => item.error))];
      const cells = [
        ...(isJudged ? [costs.length, this.figure(...total(costs, "cost"))] : ["-", "-"]),
        this.start ? this.figure(...total(lucks, "luck"), true) : "-",
      ];
      return make("tr", "", make("th", `colour-${seat % 7}`, drawName("span", bots[seat], bots)), ...cells.map((cell) => make("td", "", cell)));
    };
    const heads = [tr("whole game"), tr("mistakes"), tr("their cost"), tr("luck of its cards")].map((head) => make("th", "", head));
    return [make("thead", "", make("tr", "", ...heads)), make("tbody", "", ...seats.map(row))];
  }

  // Each decision and card of this round so far.
  drawRound(at, watcher, isKnown) {
    const { bots, rules } = this.replay, items = [];
    const item = (seat, what, note) => items.push(make("li", "", make("span", "what", drawName("b", bots[seat], bots), what), note));
    for (let n = at - this.frames[at].index; n <= at; n++) {
      const frame = this.frames[n], { seat, card, luck } = frame.step, decision = this.decisionAt(frame, watcher);
      if (decision) {
        const verdict = this.verdict(n, watcher);
        const fine = decision.is_fault ? tr("The referee's move, after a fault.") : tr("No better move found.");
        item(seat, didText(decision.did), make("span", verdict ? "slip" : "quiet", verdict || fine));
      }
      if (luck && isKnown(frame)) item(seat, drawCard(card, rules), make("span", "", tr("Luck: {luck}", { luck: this.figure(luck.luck, luck.error, true) })));
    }
    return items.length ? items : [make("li", "quiet", tr("Nothing yet."))];
  }

  drawCostliest(watcher, isJudged) {
    if (!isJudged) return [make("li", "quiet", tr("This bot's moves were not reviewed."))];
    const cost = (at) => this.frames[at].step.decision.cost;
    const items = this.mistakes(watcher).sort((a, b) => cost(b) - cost(a)).slice(0, COSTLIEST).map((at) => {
      const { scene, step } = this.frames[at];
      const words = slipText(scene.number, this.replay.bots[step.seat], step.decision.did);
      const link = Object.assign(make("a", "", words), { href: "#viewer" });
      link.addEventListener("click", () => this.goTo(at));
      const cards = step.decision.cards.map((code) => make("span", "", drawCard(code, this.replay.rules)));
      return make("li", "", make("span", "", link, ` ${this.verdict(at, watcher)}`), make("span", "cards", ...cards));
    });
    return items.length ? items : [make("li", "quiet", tr("None was found."))];
  }
}
