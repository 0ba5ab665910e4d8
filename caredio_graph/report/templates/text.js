// Making elements and matching text. Text is only ever added as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const score = (value) => (value === null ? "–" : value.toFixed(2).replace("-0.00", "0.00"));

/** An element from "tag.class", with strings, elements or lists of them. Empty children are skipped. */
function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{1e900}-\u{1e95f}]/u;

/** By most of the letters. A browser goes by the first, which may be a brand's name in Latin script. */
function direction(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}

// Accents, and the vowel signs and stretching that Hebrew and Arabic may leave out.
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670]/g;

function fold(text) {
  const bare = text.normalize("NFKD").replace(OPTIONAL_MARKS, "").normalize("NFC");
  return bare.toLowerCase().replace(/[ςı’]/g, (letter) => ({ ς: "σ", ı: "i", "’": "'" })[letter]);
}

/** Folded words and "quoted phrases". */
function termsOf(query) {
  return [...fold(query).matchAll(/["“”]([^"“”]+)["“”]?|[^\s"“”]+/g)].map((match) => match[1] ?? match[0]);
}

/** The text in pieces, with each match of a term inside a <mark>. */
function marked(text, terms) {
  if (!terms.length) return [text];
  const letters = text.match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
  const folded = letters.map(fold);
  const owners = folded.flatMap((letter, place) => Array(letter.length).fill(place));
  const whole = folded.join("");
  const hit = letters.map(() => false);
  for (const term of terms) {
    for (let at = whole.indexOf(term); at >= 0; at = whole.indexOf(term, at + 1)) {
      hit.fill(true, owners[at], owners[at + term.length - 1] + 1);
    }
  }
  const pieces = [];
  for (let start = 0, end = 0; start < letters.length; start = end) {
    while (hit[end] === hit[start]) end++;
    const piece = letters.slice(start, end).join("");
    pieces.push(hit[start] ? make("mark", piece) : piece);
  }
  return pieces;
}

/** An element of a person's or a model's words. The language picks the font, as between Chinese and Japanese. */
function prose(name, text, language, terms = []) {
  const element = make(`${name}.prose`, marked(text, terms));
  element.dir = direction(text);
  if (language) element.lang = language;
  return element;
}
