// A seat at the table. The server deals and judges: this tells its steps one by one, and sends back the answers.
//
// A move is sent with the number of its turn, so to send it again can never play it twice.
import { tr, trc, trn } from "./words.js";

const part = (id) => document.getElementById(id);
const urls = part("game").dataset;
const { Table, amount, drawName, drawSheet, make, makeSvg } = await import(urls.drawing);

// By a step's kind, for how many milliseconds it stays before the next.
const STAYS = { round: 500, bet: 600, card: 800, status: 800, showdown: 1200, extra: 1100 };
const DEALT_DOWN_MS = 250;
// Buttons that have just appeared ignore a press for so long. It would be the second half of a double tap.
const GUARD_MS = 350;
const RETRY_MS = [500, 1000, 2000, 4000];

const SAY = {
  hit: tr("Hit or stand?"),
  askPlay: (total) => tr("You have {total}. Hit or stand?", { total }),
  askBet: ({ min, max }) =>
    min < max ? tr("Your bet: from {min} to {max} chips.", { min, max }) : trn("Your bet: {n} chip.", "Your bet: {n} chips.", min),
  bet: (chips) => trc("table button", "Bet {chips}", { chips }),
  chips: (chips) => trn("{n} chip", "{n} chips", chips),
  points: (points) => trn("{amount} point", "{amount} points", points % 1 ? 2 : points, { amount: amount(points) }),
  risk: (chance) => (chance ? tr("{percent}% to bust", { percent: Math.max(1, Math.round(100 * chance)) }) : tr("cannot bust")),
  held: (total) => trc("under the button Stand", "on {total}", { total }),
  chipsGained(gain) {
    if (gain > 0) return trn("You win {n} chip.", "You win {n} chips.", gain);
    return gain ? trn("You lose {n} chip.", "You lose {n} chips.", -gain) : tr("You break even.");
  },
  pointsGained: (gain) => (gain ? tr("You score {points}.", { points: amount(gain) }) : tr("You score nothing.")),
  nextRound: tr("Next round"),
  seeResult: tr("See the result"),
  thinking: (bot) => tr("{bot} is thinking…", { bot }),
  offline: tr("No connection. Your game is safe. Trying again…"),
  broken: tr("The server could not answer. Your game is safe. Trying again…"),
  loggedOut: tr("This page is out of date. Reload it to go on."),
};

let game, table, stake, hurry;
let mode = "";
let isArmed = false;
let isSkipping = false;
let unspoken = [];
let round = [];

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// The server

class Refusal extends Error {}

// It tries until the server has answered. A 409 has the game as it now is, since another tab or try was first.
async function call(url, form) {
  for (let tries = 0; ; tries++) {
    let pause = RETRY_MS[tries] ?? RETRY_MS.at(-1), why = SAY.offline;
    try {
      const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
      const sent = form && { method: "POST", body: new URLSearchParams(form), headers };
      const response = await fetch(url, { ...sent, signal: AbortSignal.timeout(15000) });
      const isJson = response.headers.get("Content-Type")?.includes("json"), answer = isJson ? await response.json() : {};
      if (isJson && (response.ok || answer.steps)) {
        part("trouble").textContent = "";
        return answer;
      }
      if (response.status < 500 && response.status !== 429) throw new Refusal(answer.error ?? SAY.loggedOut);
      why = answer.error ?? SAY.broken;
      pause = Math.max(pause, 1000 * Number(response.headers.get("Retry-After")) || 0);
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    if (part("trouble").textContent !== why) part("trouble").textContent = why;
    await sleep(pause);
  }
}

const fetchNews = () => call(`${urls.state}?after=${game.next}`);

function refused(error) {
  if (!(error instanceof Refusal)) throw error;
  part("trouble").textContent = error.message;
  offer("stuck");
}

// Telling the game

// From an answer of the server, up to the player's next decision. The steps before `seen` were told before a reload.
async function follow(answer, seen = 0) {
  for (;;) {
    game = answer;
    table ??= new Table(part("felt"), game);
    for (const step of game.steps) await tell(step, step.n < seen);
    if (!game.waiting) break;
    showTable(game.state);
    const news = game.notes.filter((note) => !noted.has(note)); // One may say why the wait is long.
    if (game.state.acting != null) say(SAY.thinking(game.names[game.state.acting]), ...news);
    await sleep(300);
    answer = await fetchNews();
  }
  remember(game.next);
  showSheet(Infinity);
  showTable(game.state, { pace: isSkipping || seen ? 0 : 1 });
  showNotes();
  if (game.over) showResult();
  else ask();
}

async function tell(step, isOld) {
  if (step.kind === "round") round = [];
  round.push(step);
  if (isOld) return;
  const isScore = step.kind === "score";
  unspoken.push(step.text);
  if (isSkipping && !isScore) return;
  if (mode !== "watch") offer("watch");
  showSheet(step.state.round - !isScore);
  say(step.text);
  showTable(step.state, { pace: isSkipping ? 0 : 1 });
  if (isScore) {
    remember(step.n);
    showGain(step.state.seats[game.me].gain);
    part("next").textContent = step.state.round < game.rules.rounds ? SAY.nextRound : SAY.seeResult;
    offer("next");
    await new Promise((resolve) => (part("next").onclick = () => isArmed && resolve()));
    remember(step.n + 1);
    offer("watch");
  } else {
    await new Promise((resolve) => setTimeout((hurry = resolve), stayOf(step)));
  }
}

function showTable(state, options) {
  part("log").replaceChildren(...round.map(({ text }) => make("li", "", text)));
  table.show(state, options);
  part("log").scrollTop = part("log").scrollHeight;
  fitTable();
}

// Extra plays, or a full table on a short screen, may need more room than there is. Then all of it shrinks.
function fitTable() {
  const felt = part("felt").firstElementChild;
  for (let percent = 95; percent >= 60 && felt?.scrollHeight > felt?.clientHeight; percent -= 5) {
    felt.style.setProperty("--fit", percent / 100);
  }
}

function showGain(gain) {
  const words = (game.rules.game === "bank" ? SAY.chipsGained : SAY.pointsGained)(gain);
  part("told").replaceChildren(make("b", gain > 0 ? "won" : gain < 0 ? "lost" : "", words));
  unspoken.push(words);
}

function stayOf(step) {
  const isFirstCard = step.kind === "card" && step.state.seats[step.seat].hands.at(-1).cards.length === 1;
  const isLast = game.ask && step === game.steps.at(-1);
  return isFirstCard || isLast ? DEALT_DOWN_MS : STAYS[step.kind];
}

// In this tab's history, which outlasts a reload and Back.
function remember(seen) {
  history.replaceState({ seen, stake }, "");
}

function say(...sentences) {
  part("told").textContent = sentences.filter(Boolean).join(" ");
}

// A screen reader gets all that has happened at once, when the table waits: it would drop sentences that rush by.
function speak(...sentences) {
  part("spoken").replaceChildren(make("span", "", [...unspoken, ...sentences].join(" ")));
  unspoken = [];
}

function showSheet(lastRound) {
  drawSheet(part("sheet"), game, game.sheet.filter(({ number }) => number <= lastRound));
}

const noted = new Set();

// Each is shown once, until the next move.
function showNotes() {
  const news = game.notes.filter((note) => !noted.has(note));
  for (const note of news) noted.add(note);
  if (news.length) part("trouble").textContent = news.join(" ");
}

function showResult() {
  const { over, names, me, rules, state } = game, score = (seat) => state.seats[seat].score;
  const row = (seat) => {
    const place = 1 + names.filter((_, other) => score(other) > score(seat)).length;
    const total = (rules.game === "bank" ? SAY.chips : SAY.points)(score(seat));
    return make("li", seat === me ? "own" : "", make("span", "", place), drawName("span", names[seat], names), make("b", "", total));
  };
  const heading = part("result").querySelector("h2");
  heading.textContent = over.text;
  part("result").querySelector("ol").replaceChildren(...[...names.keys()].sort((a, b) => score(b) - score(a)).map(row));
  part("result").classList.toggle("won", over.winners.includes(me));
  part("result").hidden = false;
  say();
  offer("over");
  heading.focus();
}

// Asking

function ask() {
  const { ask: asked } = game;
  if (asked.kind === "bet") {
    showStakes();
    say(SAY.askBet(asked));
    unspoken.push(SAY.askBet(asked));
  } else {
    part("risk").textContent = SAY.risk(asked.bust_chance);
    part("held").textContent = SAY.held(asked.total);
    const last = round.at(-1);
    say(...(last?.kind === "card" && last.seat === game.me ? [last.text, SAY.hit] : [SAY.askPlay(asked.total)]));
    unspoken.push(SAY.askPlay(asked.total));
  }
  offer(asked.kind);
}

let arming;

// While the others play, the last buttons stay where they are, dimmed.
function offer(next) {
  const moves = part("moves"), isWatching = next === "watch";
  const holder = document.activeElement;
  mode = next;
  if (!isWatching) {
    for (const group of moves.children) group.hidden = group.dataset.for !== next;
    isSkipping = false;
    speak();
  }
  moves.classList.toggle("waiting", isWatching);
  moves.querySelector(".advised")?.classList.remove("advised");
  part("hint").hidden = !["bet", "play"].includes(next);
  part("skip").hidden = !isWatching;
  if (holder === document.body || holder.closest("[hidden]")) moves.focus({ preventScroll: true });
  arm(false);
  clearTimeout(arming);
  if (!isWatching) arming = setTimeout(arm, GUARD_MS, true);
}

function arm(is) {
  isArmed = is;
  for (const button of part("moves").querySelectorAll(".big")) button.setAttribute("aria-disabled", !is);
}

function answer(kind, move) {
  if (!isArmed || mode !== kind) return;
  offer("watch");
  part("trouble").textContent = "";
  remember(game.next);
  call(urls.move, { turn: game.turn, answer: move, after: game.next }).then(follow).catch(refused);
}

// Four chips from the least bet to the greatest, and steps between them.
function showStakes() {
  const { min, max } = game.ask, step = stakeStep();
  const between = [0.25, 0.5].map((share) => Math.round((share * max) / step) * step).filter((chips) => chips > min && chips < max);
  const chip = (chips) => {
    const drawing = makeSvg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, makeSvg("use", { href: "#chip" }));
    const button = Object.assign(make("button", "", drawing, make("b", "", chips)), { type: "button", value: chips });
    button.setAttribute("aria-label", SAY.chips(chips));
    button.addEventListener("click", () => setStake(chips));
    return button;
  };
  part("usual").replaceChildren(...[...new Set([min, ...between, max])].map(chip));
  setStake(stake ?? min, false);
}

function stakeStep() {
  return Math.ceil(10 ** Math.floor(Math.log10(2 * game.ask.max)) / 20);
}

function setStake(chips, isChosen = true) {
  if (isChosen && mode !== "bet") return;
  stake = Math.max(game.ask.min, Math.min(game.ask.max, chips));
  part("bet").textContent = SAY.bet(stake);
  for (const chip of part("usual").children) chip.setAttribute("aria-pressed", Number(chip.value) === stake);
  if (isChosen) speak(SAY.chips(stake));
}

function nudgeStake(way) {
  if (mode !== "bet") return;
  const step = stakeStep();
  setStake(step * (way > 0 ? Math.floor(stake / step) + 1 : Math.ceil(stake / step) - 1));
}

let hintedTurn = null;

async function hint() {
  const { turn } = game, isCurrent = () => game.turn === turn && !part("hint").hidden;
  if (hintedTurn === turn) return;
  hintedTurn = turn;
  while (isCurrent()) {
    const advice = await call(urls.hint);
    if (!isCurrent()) break;
    if (advice.turn !== turn) return catchUp();
    if (part("told").textContent !== advice.text) speak(advice.text);
    part("told").replaceChildren(make("span", "advice", advice.text));
    if (advice.move) part(advice.move).classList.add("advised");
    if (!advice.pending) break;
    await sleep(2000);
  }
  hintedTurn = null;
}

function skip() {
  isSkipping = mode === "watch";
  hurry?.();
}

// Another tab, or another device, may have played on.
async function catchUp() {
  if (document.hidden || !["bet", "play"].includes(mode)) return;
  const before = game, news = await fetchNews();
  if (game === before && mode !== "watch" && news.turn !== game.turn) await follow(news);
}

// Buttons and keys

const presses = {
  hit: () => answer("play", "hit"),
  stand: () => answer("play", "stand"),
  bet: () => answer("bet", stake),
  less: () => nudgeStake(-1),
  more: () => nudgeStake(1),
  hint: () => hint().catch(() => catchUp().catch(refused)),
  skip,
  felt: skip,
  trouble: () => mode !== "stuck" && (part("trouble").textContent = ""),
};
for (const [id, press] of Object.entries(presses)) part(id).addEventListener("click", press);
part("moves").addEventListener("click", (event) => isArmed || event.preventDefault());
part("leave").addEventListener("submit", (event) => confirm(event.target.dataset.confirm) || event.preventDefault());

for (const button of document.querySelectorAll("[data-opens]")) {
  const dialog = part(button.dataset.opens);
  button.addEventListener("click", () => {
    dialog.showModal();
    for (const list of dialog.querySelectorAll(".scroll, #log")) list.scrollTop = list.scrollHeight;
  });
  dialog.addEventListener("click", ({ target, clientX: x, clientY: y }) => {
    const box = dialog.getBoundingClientRect();
    if (target === dialog && (x < box.left || x > box.right || y < box.top || y > box.bottom)) dialog.close();
  });
}

// The other keys follow the language, and each button names its own.
const KEYS = {
  arrowleft: "#less", arrowdown: "#less", arrowright: "#more", arrowup: "#more",
  1: "#usual > :nth-child(1)", 2: "#usual > :nth-child(2)", 3: "#usual > :nth-child(3)", 4: "#usual > :nth-child(4)",
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase(), isEnter = key === "enter" || key === " ";
  if (event.repeat && key !== "tab" && !key.startsWith("arrow")) return event.preventDefault();
  if (isEnter ? event.target.closest("a, button") : event.target.closest("dialog") && key.startsWith("arrow")) return;
  const selector = isEnter ? { bet: "#bet", next: "#next", watch: "#skip" }[mode] : KEYS[key] ?? `[aria-keyshortcuts="${CSS.escape(key)}" i]`;
  const button = selector && document.querySelector(selector);
  if (!button?.offsetParent) return;
  event.preventDefault();
  button.click();
});

document.addEventListener("visibilitychange", () => catchUp().catch(refused));
addEventListener("focus", () => catchUp().catch(refused));
addEventListener("resize", fitTable);
addEventListener("pageshow", (event) => event.persisted && location.reload());

stake = history.state?.stake;
call(urls.state)
  .then((first) => follow(first, history.state?.seen ?? (first.over ? Infinity : 0)))
  .catch(refused);
