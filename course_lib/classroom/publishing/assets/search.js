// Find the sections that hold every word or "quoted phrase". Headings count most, and code least.
const MAX_RESULTS = 20;
const field = document.querySelector(".search input");
const results = document.querySelector(".search .results");

// Accents and the kind of dash or quotation mark should not decide a match. Lengths stay the same.
const plain = (text, dash = " ") =>
  text
    .replace(/[^\x00-\x7f]/g, (letter) => letter.normalize("NFD")[0])
    .toLowerCase()
    .replace(/[–—‑-]/g, dash)
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„«»]/g, '"');

const SPELLINGS = [
  [/(?<=\w[iy])[sz](?=[aei])/g, "[sz]"], // regularise, analyze
  [/(?<=\w{3})ou?r/g, "ou?r"], // neighbour
  [/(?<=\w{3}[ae])ll?(?=ing|ed)/g, "ll?"], // modelling
  [/(?<=cent|met)(re|er)/g, "(?:re|er)"],
  [/\bgr[ae]y/g, "gr[ae]y"],
];

// A pattern that finds the words in British or American spelling, singular or plural.
function pattern(words) {
  const stem = words.replace(/(?<=\w)'s$|(?<=\w{3}[^s])s$/, "");
  const escaped = stem.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const start = /^[a-z]{1,3}$/.test(stem) ? "(?<![a-z])" : ""; // "boost" is in XGBoost, but "out" is not in "about"
  return new RegExp(start + SPELLINGS.reduce((text, [forms, either]) => text.replace(forms, either), escaped), "g");
}

function terms(query) {
  const typed = plain(query, "-").match(/"[^"]*"?|[^\s"]+/g) ?? []; // out-of-bag is one term
  return typed.map((term) => term.replace(/[\s-]+/g, " ").replace(/^["'( ]+|["'().,;:?! ]+$/g, "")).filter(Boolean);
}

const sections = window.COURSE_SECTIONS.map((section) => ({
  ...section,
  plain: { heading: plain(section.heading), text: plain(section.text), code: plain(section.code) },
}));

function weight(section, sought) {
  const count = (part) => section.plain[part].match(sought)?.length ?? 0;
  return 5 * Math.min(count("heading"), 1) + Math.min(count("text"), 4) + Math.min(count("code"), 4) / 100;
}

function score(section, patterns, phrase) {
  const weights = patterns.map((sought) => weight(section, sought));
  // The weakest word decides most, so that a word found only in code puts the section last.
  const total = Math.min(...weights) * weights.reduce((sum, each) => sum + each, weight(section, phrase));
  // The library's pages lead only for one of its names, as a glossary's entry does for its term.
  const isNamed = section.plain.heading.replace(phrase, "").length < 2;
  return isNamed ? total * 10 : section.url.startsWith("reference/") ? total / 100 : total;
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function result(section, patterns) {
  const places = ["text", "code"].flatMap((part) =>
    patterns.map((sought) => [section[part], section.plain[part].matchAll(sought).next().value]),
  );
  const [text, found] = places.find(([, match]) => match) ?? [section.text];
  const [at, end] = [found?.index, found?.index + found?.[0].length];
  const excerpt = found
    ? ["…" + text.slice(Math.max(0, at - 50), at), element("mark", text.slice(at, end)), text.slice(end, end + 90)]
    : [text.slice(0, 140)];
  const link = element("a", element("small", section.page), element("b", section.heading), ...excerpt, "…");
  link.href = document.body.dataset.root + section.url;
  return link;
}

field.addEventListener("input", () => {
  const words = terms(field.value);
  results.hidden = !words.length;
  if (!words.length) return results.replaceChildren();
  const [patterns, phrase] = [words.map(pattern), pattern(words.join(" "))];
  const best = sections
    .map((section) => [score(section, patterns, phrase), section])
    .filter(([points]) => points)
    .sort(([a], [b]) => b - a)
    .slice(0, MAX_RESULTS);
  results.replaceChildren(...best.map(([, section]) => result(section, [phrase, ...patterns])));
  if (!best.length) results.append(element("p", `Nothing matches “${field.value}”.`));
});
field.addEventListener("keydown", (event) => {
  if (event.key === "Enter") results.querySelector("a")?.click();
  if (event.key === "Escape") results.hidden = true;
});
document.addEventListener("click", (event) => (results.hidden = event.target !== field || !field.value));
