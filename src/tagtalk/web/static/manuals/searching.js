// The search box, and the passages that it finds.

import { request } from "../js/api.js";
import { attempt, emptyState } from "../js/controls.js";
import { afterTyping, announce, element, fill, icon, notice } from "../js/dom.js";
import { labelled, say, words } from "../js/language.js";
import { blockElements } from "./blocks.js";

const MOST_NEAR_MISSES = 3;

/** While there are words in the box, its results take the place of `usual`. */
export function searchOver(usual, manual) {
  const results = element("div", { class: "stack", hidden: true });
  const key = manual ? "manuals.searchOne" : "manuals.search";
  const box = element("input", { type: "search", maxlength: 500, placeholder: words(key), "data-placeholder": key, ...labelled(key) });
  afterTyping(box, search);

  async function search() {
    const asked = box.value.trim();
    // In the address, so that Back from a passage returns to the results.
    history.replaceState(null, "", asked ? `?${new URLSearchParams({ words: asked })}` : location.pathname);
    const query = { words: asked, ...(manual && { manual }) };
    const found = asked ? await attempt(() => request("GET", "/manuals/search", { query })) : [];
    if (!found || asked !== box.value.trim()) return;
    usual.hidden = Boolean(asked);
    fill(results, resultsView(found)).hidden = !asked;
    if (asked) announce(words("manuals.found", { count: found.filter((one) => one.fits).length }));
  }

  box.value = new URLSearchParams(location.search).get("words") ?? "";
  if (box.value) search();
  return [element("div", { class: "search", role: "search" }, icon("search"), box), results, usual];
}

function resultsView(found) {
  const fitting = found.filter((one) => one.fits);
  if (fitting.length) return fitting.map(passageCard);
  if (found.length) return [notice(say("manuals.near")), ...found.slice(0, MOST_NEAR_MISSES).map(passageCard)];
  return emptyState("search", say("manuals.nothing"), say("manuals.nothingWhy"));
}

function passageCard({ citation, address, page, blocks }) {
  const onPage = page && element("span", { class: "badge plain" }, say("manuals.page", { page: String(page) }));
  return element(
    "article",
    { class: "card passage" },
    element("h2", { class: "row" }, element("a", { href: address }, citation), onPage),
    element("div", { class: "text" }, blockElements(blocks)),
  );
}
