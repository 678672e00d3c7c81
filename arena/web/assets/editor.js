// Keeps unsent changes in the browser, and puts Ace in the place of the text area where there is a keyboard.
const form = document.getElementById("editing");
const area = document.getElementById("source");
const restored = document.getElementById("restored");
const key = form.dataset.draft;
const original = area.value;

const draft = localStorage.getItem(key);
if (draft !== null && draft !== original) {
  area.value = draft;
  restored.hidden = false;
}
const keep = () => localStorage.setItem(key, area.value);
area.addEventListener("input", keep);
form.addEventListener("submit", () => sessionStorage.setItem("sent draft", key));
restored.querySelector("button").addEventListener("click", () => {
  localStorage.removeItem(key);
  location.assign(location.href);
});

if (!matchMedia("(pointer: coarse)").matches) {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const theme = () => `ace/theme/${dark.matches ? "tomorrow_night_bright" : "github_light_default"}`;
  const box = document.createElement("div");
  area.after(box);
  area.hidden = true;
  area.required = false;
  const editor = ace.edit(box, {
    value: area.value,
    mode: "ace/mode/python",
    theme: theme(),
    fontSize: 14,
    showPrintMargin: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "Your bot's code",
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
