// The page's language, for its scripts: `tr`, `trn`, `trc` and `trNumber`, as in `arena/language.py`.
// A place has only a name. A number in one gets the language's separators.
const WORDS = JSON.parse(document.getElementById("words")?.textContent ?? '{"messages": {}}');

// `options` are those of Intl.NumberFormat.
export function trNumber(value, options = {}) {
  return value.toLocaleString(document.documentElement.lang, { useGrouping: "always", ...options });
}

function filled(message, values) {
  return message.replace(/\{(\w+)\}/g, (_, name) => (typeof values[name] === "number" ? trNumber(values[name]) : values[name]));
}

export function tr(message, values = {}) {
  return filled(WORDS.messages[message]?.[0] ?? message, values);
}

export function trc(context, message, values = {}) {
  return filled(WORDS.messages[`${context}\x04${message}`]?.[0] ?? message, values);
}

export function trn(singular, plural, n, values = {}) {
  const form = WORDS.forms?.[n < 100 ? n : 100 + (n % 100)];
  return filled(WORDS.messages[singular]?.[form] ?? (n === 1 ? singular : plural), { n, ...values });
}
