// Conveniences. Every page works without them.
import { tr, trc } from "./words.js";

// A part with `data-live="SECONDS"` is replaced by the same part of the page as it is by then.
const sent = new Map();
const liveParts = () => [...document.querySelectorAll("[data-live]")];
const comparable = (part) => part.outerHTML.replaceAll(/"csrfmiddlewaretoken" value="\w+"/g, "");
const announcer = Object.assign(document.createElement("p"), { className: "skip", role: "status" });

function scheduleRefresh() {
  const seconds = liveParts().map((part) => Number(part.dataset.live));
  if (seconds.length) setTimeout(refresh, 1000 * Math.min(...seconds));
}

async function refresh() {
  let isAway = false;
  try {
    const response = document.hidden ? null : await fetch(location.href, { signal: AbortSignal.timeout(30000) });
    isAway = response?.ok === false;
    if (response?.redirected || [403, 404].includes(response?.status)) return location.reload();
    if (response?.ok) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const part of liveParts()) replace(part, page.getElementById(part.id));
    }
  } catch {
    isAway = true; // Perhaps only for the moment, as in a restart.
  }
  for (const part of document.querySelectorAll("[data-if]")) part.hidden = isAway !== (part.dataset.if === "away");
  scheduleRefresh();
}

function replace(part, fresh) {
  if (!fresh || comparable(fresh) === sent.get(part.id)) return;
  if (part.dataset.then === "reload" && !fresh.dataset.live) {
    delete part.dataset.live;
    return location.reload();
  }
  sent.set(part.id, comparable(fresh));
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const controls = "a, button, summary, [tabindex]";
  const focused = all(part, controls).find((control) => control === document.activeElement);
  const scrolled = all(part, ".scroll").map((box) => box.scrollLeft);
  const open = all(part, "details").map((details) => details.open);
  part.replaceWith(fresh);
  all(fresh, ".scroll").forEach((box, number) => (box.scrollLeft = scrolled[number] ?? 0));
  all(fresh, "details").forEach((details, number) => (details.open = open[number] ?? false));
  // The same control, and not the same place: a button may have come to do something else.
  const role = (control) => control.href ?? control.form?.action ?? control.ariaLabel ?? control.textContent;
  all(fresh, controls).find((control) => focused && role(control) === role(focused))?.focus({ preventScroll: true });
  const news = fresh.querySelector("[data-announce]")?.textContent;
  if (news && news !== announcer.textContent) announcer.textContent = news;
}

document.body.append(announcer);
for (const part of liveParts()) sent.set(part.id, comparable(part));
scheduleRefresh();

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    button.previousElementSibling.select();
    // A classroom's site often has no TLS, and then no navigator.clipboard.
    if (document.execCommand("copy")) button.textContent = trc("button", "Copied");
  });
}

for (const input of document.querySelectorAll("input[data-most-mb]")) {
  input.addEventListener("change", () => {
    const most = Number(input.dataset.mostMb);
    const refusal = tr("That is too large. An upload may have {most} MB.", { most });
    input.setCustomValidity(input.files[0]?.size > most * 2 ** 20 ? refusal : "");
    input.reportValidity();
  });
}

// The editor's draft is dropped only once the site has it.
if (document.getElementById("check")) localStorage.removeItem(sessionStorage.getItem("sent draft"));
sessionStorage.removeItem("sent draft");

// Others may share this computer, so drafts go when their author logs out, or someone else logs in.
const { account } = document.body.dataset;
const drafts = () => Object.keys(localStorage).filter((key) => /^(last )?draft \d/.test(key));
for (const key of drafts()) if (account && key.match(/\d+/)[0] !== account) localStorage.removeItem(key);
document.querySelector('form[action$="/logout/"]')?.addEventListener("submit", (event) => {
  const question = tr("Logging out removes your unsent changes in the editor from this browser. Log out anyway?");
  if (drafts().some((key) => key.startsWith("draft")) && !confirm(question)) return event.preventDefault();
  for (const key of drafts()) localStorage.removeItem(key);
});
