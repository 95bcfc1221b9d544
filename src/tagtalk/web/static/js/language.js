// The page's own words. An element remembers which words it shows, so the language can change live.

import { byId, element } from "./dom.js";
import en from "./words/en.js";
import ko from "./words/ko.js";

const WORDS = { en, ko };
const ATTRIBUTES = { label: "aria-label", title: "title", placeholder: "placeholder" };

const wanted = [localStorage.getItem("language"), ...navigator.languages.map((tag) => tag.slice(0, 2))];
export let language = wanted.find((code) => code in WORDS) ?? "en";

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
export const labelled = (key) => ({ "data-label": key, "aria-label": words(key) });

export function startLanguage(onChange) {
  byId("language").addEventListener("click", () => {
    language = otherLanguage();
    localStorage.setItem("language", language);
    translatePage();
    onChange();
  });
  translatePage();
}

function otherLanguage() {
  const codes = Object.keys(WORDS);
  return codes[(codes.indexOf(language) + 1) % codes.length];
}

function translatePage() {
  document.documentElement.lang = language;
  byId("language").lang = otherLanguage();
  byId("language").textContent = WORDS[otherLanguage()].language;
  for (const node of document.querySelectorAll("[data-text]")) {
    node.textContent = words(node.dataset.text, JSON.parse(node.dataset.values ?? "{}"));
  }
  for (const [source, attribute] of Object.entries(ATTRIBUTES)) {
    for (const node of document.querySelectorAll(`[data-${source}]`)) {
      node.setAttribute(attribute, words(node.dataset[source]));
    }
  }
}
