// The page's own words. An element remembers which words it shows, so the language can change live.

import { element } from "./dom.js";
import en from "./words/en.js";
import ko from "./words/ko.js";

const WORDS = { en, ko };
const ATTRIBUTES = { label: "aria-label", title: "title", placeholder: "placeholder" };

const wanted = [localStorage.getItem("language"), ...navigator.languages.map((tag) => tag.slice(0, 2))];
export let language = wanted.find((code) => code in WORDS) ?? "en";

/** Adds a page's own words: `{ en: { key: "text" }, ko: { key: "text" } }`. */
export function addWords(more) {
  for (const [code, entries] of Object.entries(more)) WORDS[code] = { ...WORDS[code], ...entries };
}

export const hasWords = (key) => key in WORDS[language];

/** An entry may be `[one, many]`, chosen by `values.count`. */
export function words(key, values = {}) {
  const entry = WORDS[language][key];
  const template = Array.isArray(entry) ? entry[values.count === 1 ? 0 : 1] : entry;
  return template.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(language));
}

/** The words as an element that follows the language. */
export function say(key, values = {}) {
  return element("span", { "data-text": key, "data-values": JSON.stringify(values) }, words(key, values));
}

/** Attributes that name an element for a screen reader, and follow the language. */
export function labelled(key, values = {}) {
  return { "data-label": key, "data-values": JSON.stringify(values), "aria-label": words(key, values) };
}

/** The same, with a tooltip. */
export const titled = (key, values) => ({ ...labelled(key, values), "data-title": key, title: words(key, values) });

/** For what `say` cannot keep up to date, such as a text that the server wrote. */
export const onLanguage = (listener) => document.addEventListener("tagtalk:language", () => listener(language));

/** The button names the language that it leads to, in that language. */
export function languageButton() {
  const button = element("button", { id: "language", class: "quiet" });
  const name = () => Object.assign(button, { lang: otherLanguage(), textContent: WORDS[otherLanguage()].language });
  button.addEventListener("click", () => setLanguage(otherLanguage()));
  onLanguage(name);
  return name();
}

export function setLanguage(code) {
  language = code;
  localStorage.setItem("language", code);
  translatePage();
  document.dispatchEvent(new Event("tagtalk:language"));
}

function otherLanguage() {
  const codes = Object.keys(WORDS);
  return codes[(codes.indexOf(language) + 1) % codes.length];
}

export function translatePage() {
  document.documentElement.lang = language;
  const wordsOf = (node, source) => words(node.dataset[source], JSON.parse(node.dataset.values ?? "{}"));
  for (const node of document.querySelectorAll("[data-text]")) node.textContent = wordsOf(node, "text");
  for (const [source, attribute] of Object.entries(ATTRIBUTES)) {
    for (const node of document.querySelectorAll(`[data-${source}]`)) {
      node.setAttribute(attribute, wordsOf(node, source));
    }
  }
}
