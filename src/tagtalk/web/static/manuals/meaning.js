// Says whether manuals are searched by meaning, and lets an administrator turn that on.

import { request } from "../js/api.js";
import { element, fill, icon, problem } from "../js/dom.js";
import { say } from "../js/language.js";

const POLL_MS = 1000;

/** The card, and a function that brings it up to date. */
export function meaningCard(user) {
  const card = element("div", { id: "by-meaning", class: "card stack", hidden: true });
  let shown, poll;

  async function update(method = "GET") {
    const state = await request(method, "/manuals/meaning").catch(() => null);
    clearTimeout(poll);
    if (!state) return;
    const isBusy = ["download", "learn"].includes(state.stage);
    if (isBusy) poll = setTimeout(update, POLL_MS);
    const view = `${state.stage} ${state.error}`;
    if (view !== shown) {
      // Drawn only when it changes, so that the keyboard keeps its place.
      const hadFocus = card.contains(document.activeElement);
      shown = view;
      card.hidden = state.stage === "off" && !user.is_admin;
      fill(card, parts(state, isBusy));
      if (hadFocus) card.querySelector("button")?.focus();
    }
    if (isBusy) card.querySelector("progress").value = state.fraction;
  }

  function parts({ stage, error, megabytes }, isBusy) {
    const text = say(`meaning.${stage}`, { megabytes });
    if (stage === "on") return element("p", { class: "notice" }, icon("check"), text);
    const label = isBusy ? "meaning.pause" : stage === "off" ? "meaning.start" : "meaning.resume";
    return [
      element("strong", {}, say("meaning.title")),
      isBusy ? element("label", {}, text, element("progress")) : element("p", {}, text),
      error && problem(error),
      user.is_admin && element("button", { onclick: () => update(isBusy ? "DELETE" : "POST") }, say(label, { megabytes })),
    ];
  }

  return [card, update];
}
