// Keeps unsent changes in the browser, and puts Ace in the place of the text area where there is a keyboard.
import { tr, trc } from "./words.js";

const form = document.getElementById("editing");
const area = document.getElementById("source");
const restored = document.getElementById("restored");
const original = area.value;
const { account, assignment } = form.dataset;
const numbers = JSON.parse(form.dataset.numbers);

// There is a draft for each thing that editing can start from: a version, by its id, the starter, or a chart.
const prefix = `draft ${account} `;
const lastEdited = `last draft ${account} ${assignment}`;
const drafts = Object.keys(localStorage)
  .filter((key) => key.startsWith(prefix))
  .map((key) => key.slice(prefix.length))
  .filter((start) => start in numbers || Number.isNaN(Number(start)));
// Unless another start was asked for, work goes on where it was left, whatever has been uploaded since.
const last = localStorage.getItem(lastEdited);
const start = !("isChosen" in form.dataset) && drafts.includes(last) ? last : form.dataset.start;
const key = prefix + start;
const isAsGiven = start === form.dataset.start && !("isSent" in form.dataset);

const draft = localStorage.getItem(key);
if (draft !== null && draft !== original) {
  area.value = draft;
  restored.hidden = false;
}
if (start !== form.dataset.start) {
  document.getElementById("origin").hidden = true;
  document.getElementById("older")?.removeAttribute("hidden");
}
for (const other of drafts.filter((each) => each !== start)) {
  const item = document.getElementById(`draft-${other in numbers ? "version" : other.split("&")[0]}`).content.cloneNode(true);
  item.querySelector("a").href = `?from=${numbers[other] ?? other}`;
  item.querySelector("span")?.append(numbers[other]);
  document.getElementById("drafts").append(item);
}

function keep() {
  if (isAsGiven && area.value === original) return localStorage.removeItem(key);
  localStorage.setItem(key, area.value);
  localStorage.setItem(lastEdited, start);
}
area.addEventListener("input", keep);
form.addEventListener("submit", () => sessionStorage.setItem("sent draft", key));
restored.querySelector("button").addEventListener("click", () => {
  localStorage.removeItem(key);
  location.assign(location.href);
});

// What Ace tells a screen reader, and its box for searching, which Ctrl+F opens. It fills in $0 and $1 itself.
function nameAcesParts() {
  const editor = trc("in the editor", "editor"), all = trc("in the editor's search", "All");
  const row = { row: "$0" }, folds = tr("Fold or unfold the code from line {row}", row), unfold = tr("Unfold the code");
  ace.config.setMessages({
    ...ace.require("ace/lib/default_english_messages").defaultEnglishMessages,
    "text-input.aria-roledescription": editor,
    "text-input.aria-label": tr("The cursor is on line {row}", row),
    "editor.scroller.aria-roledescription": editor,
    "editor.scroller.aria-label": tr("The code. Enter starts typing, and Esc leaves."),
    "editor.gutter.aria-roledescription": trc("in the editor", "margin"),
    "editor.gutter.aria-label": tr("The lines' numbers. Enter lets the arrows choose one, and Esc leaves."),
    "gutter.code-folding.range.aria-label": folds,
    "gutter.code-folding.closed.aria-label": folds,
    "gutter.code-folding.open.aria-label": folds,
    "gutter.code-folding.open.title": tr("Fold the code"),
    "gutter.code-folding.closed.title": unfold,
    "inline-fold.closed.title": unfold,
    "search-box.find.placeholder": trc("in the editor's search", "Search for"),
    "search-box.find-all.text": all,
    "search-box.replace.placeholder": trc("in the editor's search", "Replace with"),
    "search-box.replace-next.text": trc("in the editor's search", "Replace"),
    "search-box.replace-all.text": all,
    "search-box.toggle-replace.title": trc("in the editor's search", "Search and replace"),
    "search-box.toggle-regexp.title": trc("in the editor's search", "Regular expression"),
    "search-box.toggle-case.title": trc("in the editor's search", "Match the case"),
    "search-box.toggle-whole-word.title": trc("in the editor's search", "Whole words only"),
    "search-box.toggle-in-selection.title": trc("in the editor's search", "In the selection only"),
    "search-box.search-counter": trc("in the editor's search", "{number} of {found}", { number: "$0", found: "$1" }),
  });
}

if (!matchMedia("(pointer: coarse)").matches) {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const theme = () => `ace/theme/${dark.matches ? "tomorrow_night_bright" : "github_light_default"}`;
  const box = document.createElement("div");
  area.after(box);
  area.hidden = true;
  area.required = false;
  nameAcesParts();
  const editor = ace.edit(box, {
    value: area.value,
    mode: "ace/mode/python",
    theme: theme(),
    fontSize: 14,
    showPrintMargin: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: tr("Your bot's code"),
  });
  editor.renderer.setScrollMargin(8, 8);
  editor.on("change", () => {
    area.value = editor.getValue();
    keep();
  });
  editor.commands.addCommand({
    name: "submit",
    bindKey: { win: "Ctrl-Enter", mac: "Cmd-Enter|Ctrl-Enter" },
    exec: () => form.querySelector(".main").click(),
  });
  dark.addEventListener("change", () => editor.setTheme(theme()));
  document.getElementById("keys").hidden = false;
}
