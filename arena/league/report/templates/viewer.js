// The replay viewer, and the charts' legends. All text goes in as text nodes, never as markup.
import { Table, drawSheet, make } from "./table.js";
import { Autoplay, framesOf, settledAt, stateAt, stayOf, toldAt } from "./playback.js";
import { Review } from "./review.js";
import { tr } from "./words.js";

const byId = (id) => document.getElementById(id);

class Viewer {
  // The bot whose view was chosen. It is remembered through games in which it does not play.
  followed = null;

  constructor(replays) {
    this.replays = replays;
    this.autoplay = new Autoplay(byId("play"), byId("speed"), (pace) => this.advance(pace));
    this.open(byId("game").selectedIndex);
  }

  // The seat whose view is shown, or null for all the cards.
  get watcher() {
    return byId("seat").value === "" ? null : Number(byId("seat").value);
  }

  open(number) {
    const { bots, scenes, rules, start, only_seat: isFixed } = (this.replay = this.replays[number]);
    this.frames = framesOf(this.replay);
    this.table = new Table(byId("felt"), { rules, names: bots });
    this.review = this.replay.review && new Review(byId("review"), this.replay, this.frames, (at) => this.show(at));
    for (const id of ["review", "mistake"]) byId(id)?.toggleAttribute("hidden", !this.review);
    byId("game").selectedIndex = number;
    const views = [new Option(tr("all the cards"), ""), ...bots.map((bot, seat) => new Option(tr("what {bot} saw", { bot }), seat))];
    const seat = start.seat ?? (isFixed ? -1 : bots.indexOf(this.followed));
    byId("seat").replaceChildren(...(isFixed ? [views[seat + 1]] : views));
    views[seat + 1].selected = true;
    const notes = [
      this.replay.is_cut_short && tr("This match was cut short, so all that is kept is what the bot saw at its fault."),
      this.followed !== null && !bots.includes(this.followed) &&
        tr("{bot} is not in this game, so the view has changed to {view}.", { bot: this.followed, view: views[seat + 1].text }),
    ];
    byId("changed").textContent = notes.filter(Boolean).join(" ");
    const isPart = !this.replay.is_cut_short && scenes.filter(({ steps }) => steps.length).length < rules.rounds;
    const summary = `: ${this.replay.summary}.` + (isPart ? " " + tr("The page has this round alone.") : "");
    byId("about").replaceChildren(tr("Variant"), " ", make("b", "", this.replay.variant), summary);
    byId("ids").textContent = this.replay.is_cut_short ? "" : tr("Game {game}, deal {deal}.", { game: this.replay.game_id, deal: this.replay.deal_id });
    byId("viewer").classList.toggle("wide", bots.length > 4);
    byId("viewer").classList.toggle("stopped", Boolean(this.replay.is_cut_short));
    this.listFaults();
    this.goTo(start);
  }

  changeView() {
    this.followed = this.replay.bots[this.watcher] ?? null;
    byId("changed").textContent = "";
    this.listFaults();
    this.draw();
  }

  // A bot's message may print its cards, so a rival's is no part of one seat's view.
  faultText({ seat, kind, message }) {
    return message && [null, seat].includes(this.watcher) ? `(${kind}): ${message}` : `(${kind})`;
  }

  listFaults() {
    const { bots, faults, unmarked, is_cut_short: isCutShort } = this.replay;
    const items = (isCutShort ? [] : faults).map((fault) => {
      const words = tr("Fault of {bot} in round {round}", { bot: bots[fault.seat], round: fault.round });
      const link = Object.assign(make("a", "", words), { href: "#viewer" });
      link.addEventListener("click", () => this.goTo(fault));
      return make("li", "", link, ` ${this.faultText(fault)}`);
    });
    for (const seat of unmarked) {
      const had = faults.some((fault) => fault.seat === seat)
        ? tr("{bot} may have had more faults in this game.", { bot: bots[seat] })
        : tr("{bot} had a fault in this game.", { bot: bots[seat] });
      items.push(make("li", "", had, " ", tr("Only a match's first faults are marked.")));
    }
    if (items.length) items.push(make("li", "", tr("At a fault the referee stands, or bets the minimum, for the bot.")));
    byId("faults").replaceChildren(...items);
  }

  goTo({ round, step }) {
    this.show(this.frames.findIndex(({ scene, index }) => scene.number === round && index === step));
  }

  show(at, pace = 0) {
    this.autoplay.pause();
    this.at = Math.max(0, Math.min(this.frames.length - 1, at));
    this.draw(pace);
  }

  // Play at the end of a game starts it again.
  advance(pace) {
    this.at = (this.at + 1) % this.frames.length;
    this.draw(pace);
    const isGoingOn = this.at < this.frames.length - 1;
    byId("told").ariaLive = isGoingOn ? "off" : "polite";
    return isGoingOn ? stayOf(this.frames[this.at]) : 0;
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
      m: this.review && (() => this.review.nextMistake(this.at, this.watcher)),
    }[key === "M" ? "m" : key];
    if (key === " ") this.autoplay.toggle();
    if (!target) return key === " ";
    this.show(target(), key === "ArrowRight" ? 1 : 0);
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

  draw(pace = 0) {
    const { replay, watcher } = this, frame = this.frames[this.at], { scene, step, index } = frame;
    const state = stateAt(replay, frame, watcher);
    const faults = replay.faults.filter((fault) => fault.round === scene.number && fault.step <= index);
    for (const fault of faults) state.seats[fault.seat].hasFault = true;
    this.table.show(state, { pace });
    const ending = scene.number === replay.rules.rounds && step.kind === "score" ? ` ${this.ending()}` : "";
    const mark = (fault) => [" ", make("mark", "", tr("Fault of {bot}", { bot: replay.bots[fault.seat] }), " ", this.faultText(fault))];
    const verdict = this.review?.verdict(this.at, watcher);
    byId("told").ariaLive = "polite";
    byId("told").replaceChildren(
      make("span", "quiet", tr("Round {round} of {rounds}", { round: scene.number, rounds: replay.rules.rounds }), ". "),
      toldAt(replay, frame, watcher) + ending,
      ...faults.filter((fault) => fault.step === index).flatMap(mark),
      ...(verdict ? [" ", make("mark", "slip", verdict)] : []),
    );
    if (this.review) {
      this.review.draw(this.at, watcher);
      byId("mistake").disabled = !this.review.mistakes(watcher).length;
    }
    drawSheet(byId("sheet"), { rules: replay.rules, names: replay.bots }, settledAt(replay, frame));
  }

  ending() {
    const { bots, results } = this.replay, best = Math.max(...results);
    const winners = bots.filter((_, seat) => results[seat] === best);
    if (winners.length === 1) return tr("Game over: {bot} wins.", { bot: winners[0] });
    return tr("Game over: {bots} share the win.", { bots: new Intl.ListFormat(document.documentElement.lang).format(winners) });
  }
}

function startViewer(element) {
  const viewer = new Viewer(JSON.parse(byId("games").textContent));
  byId("seat").addEventListener("change", () => viewer.changeView());
  byId("game").addEventListener("change", ({ target }) => viewer.open(target.selectedIndex));
  byId("play").addEventListener("click", () => viewer.reveal());
  for (const link of document.querySelectorAll("a[data-game]")) {
    link.addEventListener("click", () => viewer.open(Number(link.dataset.game)));
  }
  for (const button of element.querySelectorAll("button[data-key]")) {
    button.addEventListener("click", () => viewer.press(button.dataset.key) && viewer.reveal());
  }
  // The viewer has the keys when a page opens on it, and after any link that leads to it.
  const isLinked = () => document.getElementById(location.hash.slice(1))?.contains(element);
  const takeKeys = () => element.focus({ preventScroll: true });
  if (isLinked() || (!location.hash && element.getBoundingClientRect().top < innerHeight / 2)) takeKeys();
  document.addEventListener("click", ({ target }) => target.closest("a[href^='#']") && setTimeout(() => isLinked() && takeKeys()));
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    // The viewer's own menus keep only ↑ and ↓: a → that moved the seat menu would show the next seat's hidden card.
    // Outside it, only ← and → count, since the other keys scroll the page; and a form or a table keeps those too.
    const isInside = element.contains(target);
    const isTaken = isInside
      ? key === " " && target.closest("button, select")
      : !key.startsWith("Arrow") || target.closest(".scroll, pre, input, select, textarea");
    if (isTaken || !viewer.press(key)) return;
    event.preventDefault();
    if (isInside) viewer.reveal();
  });
}

if (byId("viewer")) startViewer(byId("viewer"));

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
