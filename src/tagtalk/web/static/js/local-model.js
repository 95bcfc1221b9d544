// Offers the embedded model in #local-model, and follows its download. With `data-always` the card
// stays when there is nothing to do. It fires "downloaded" when the model becomes ready.

import { request } from "./api.js";
import { announce, byId, element, fill, icon, problem } from "./dom.js";
import { say, words } from "./language.js";

const POLL_MS = 700;

let shown = ""; // the stage and error on the screen
let poll;

/** Call it again after each new connection: the server may have been restarted. */
export function showLocalModel() {
  return update("GET", "/local-model");
}

async function update(method, path) {
  // The header already says so when the server is away, and its return brings us back here.
  const state = await request(method, path).catch(() => null);
  if (!state) return;
  const isBusy = !["absent", "ready"].includes(state.stage);
  clearTimeout(poll);
  if (isBusy) poll = setTimeout(showLocalModel, POLL_MS);

  const card = byId("local-model");
  const view = `${isBusy ? "busy" : state.stage} ${state.error}`;
  if (view !== shown) {
    // Drawn only when it changes, so that the keyboard keeps its place.
    const isReady = state.stage === "ready" && !state.error;
    const hasJustEnded = isReady && (method === "POST" || shown.startsWith("busy"));
    const hadFocus = card.contains(document.activeElement);
    shown = view;
    const isOffered = "always" in card.dataset || (state.is_default && state.stage === "absent");
    card.hidden = !(isBusy || hasJustEnded || state.error || isOffered);
    fill(card, isBusy ? progressView() : isReady ? readyView() : offerView(state));
    if (hasJustEnded) {
      announce(words("local.ready"));
      card.dispatchEvent(new CustomEvent("downloaded", { detail: state }));
    }
    if (hadFocus) card.querySelector("button")?.focus();
  }
  if (isBusy) {
    card.querySelector("progress").value = state.fraction;
    fill(card.querySelector(".stage"), say(`local.${state.stage}`, sizes(state)));
  }
}

const gigabytes = (bytes) => Math.round(bytes / 1e8) / 10;

function sizes({ download_bytes: bytes, fraction }) {
  return { total: gigabytes(bytes), done: gigabytes(bytes * fraction), left: gigabytes(bytes * (1 - fraction)) };
}

function offerView(state) {
  const label = state.stage === "ready" ? "local.retry" : state.fraction > 0 ? "local.resume" : "local.get";
  const onclick = () => update("POST", "/local-model/download");
  return [
    element("strong", {}, say("local.title")),
    state.error ? problem(state.error) : element("p", {}, say("local.offer")),
    element("button", { onclick }, say(label, sizes(state))),
  ];
}

function progressView() {
  const onclick = () => update("DELETE", "/local-model/download");
  return [
    element("strong", {}, say("local.title")),
    element("label", {}, element("span", { class: "stage" }), element("progress")),
    element("p", {}, say("local.meanwhile")),
    element("button", { onclick }, say("local.pause")),
  ];
}

function readyView() {
  return element("p", { class: "notice" }, icon("check"), say("local.ready"));
}
