// Shows the chart's Python as the server makes it, and lets the keys move over the chart. It works without, too.
const form = document.getElementById("chart");
const python = document.getElementById("python");
const stale = document.getElementById("stale");
const keys = document.getElementById("keys");
document.getElementById("show").hidden = true;
keys.hidden = matchMedia("(pointer: coarse)").matches;

// One request at a time, so that the last answer, and the cookie that it sets, are of the last chart.
let isAsking = false;
async function refresh() {
  if (isAsking) return;
  isAsking = true;
  const asked = address();
  try {
    const response = await fetch(asked, { signal: AbortSignal.timeout(10000) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    show(page.getElementById("python"));
    stale.hidden = true;
  } catch {
    stale.hidden = false;
  }
  history.replaceState(null, "", asked);
  isAsking = false;
  if (asked !== address()) refresh();
}

function address() {
  const fields = new URLSearchParams(new FormData(form));
  fields.delete("csrfmiddlewaretoken");
  return `${location.pathname}?${fields}`;
}

// The lines between what stayed the same at the top and at the bottom are marked.
function show(fresh) {
  const before = [...python.children].map((line) => line.textContent);
  const lines = [...fresh.children];
  while (lines.length && lines[0].textContent === before[0]) lines.shift(), before.shift();
  while (lines.length && lines.at(-1).textContent === before.at(-1)) lines.pop(), before.pop();
  for (const line of lines) line.classList.add("changed");
  python.replaceChildren(...fresh.childNodes);
}

form.addEventListener("change", refresh);
addEventListener("online", refresh);

// The chart is one stop for Tab.
const rows = [...form.querySelectorAll(".moves tbody tr")].map((row) => [...row.querySelectorAll("input")]);
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const stopAt = (square) => rows.flat().forEach((each) => (each.tabIndex = each === square ? 0 : -1));
stopAt(rows[0][0]);
rows.forEach((squares, row) =>
  squares.forEach((square, column) => {
    square.addEventListener("focus", () => stopAt(square));
    square.addEventListener("keydown", (event) => {
      const step = STEPS[event.key];
      const hits = { [keys.dataset.hit]: true, [keys.dataset.stand]: false, enter: !square.checked }[event.key.toLowerCase()];
      if (event.ctrlKey || event.metaKey || event.altKey || (!step && hits === undefined)) return;
      event.preventDefault();
      if (step) rows[row + step[0]]?.[column + step[1]]?.focus();
      else if (hits !== square.checked) square.click();
    });
  }),
);
