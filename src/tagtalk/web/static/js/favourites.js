// Questions that the user keeps at hand: the star on a question, and their list in the sidebar.

import { request } from "./api.js";
import { attempt, iconButton, moreButton } from "./controls.js";
import { announce, byId, element } from "./dom.js";
import { say, words } from "./language.js";
import { aside, refill } from "./sidebar.js";

export let favourites = [];
let handlers;
let changes = Promise.resolve(); // one at a time, so that quick presses keep their order

export function startFavourites({ onAsk, onChange }) {
  handlers = { onAsk, onChange };
}

export async function loadFavourites() {
  const found = await request("GET", "/favourites").catch(() => null);
  if (found) show(found);
}

export function favouriteButton(question) {
  const toggle = () => {
    const kept = favouriteOf(question);
    change(() => (kept ? request("DELETE", `/favourites/${kept.id}`) : request("POST", "/favourites", { body: { question } })));
  };
  const button = iconButton("star", "favourites.keep", toggle);
  button.dataset.favourite = question;
  return mark(button);
}

export const favouriteOf = (question) => favourites.find((one) => one.question === question);
const mark = (button) => Object.assign(button, { ariaPressed: Boolean(favouriteOf(button.dataset.favourite)) });

function change(ask) {
  changes = changes.then(async () => show((await attempt(ask)) ?? favourites));
}

/** `place` gives the new position from the present one. */
function move(id, place) {
  change(async () => {
    const present = favourites.findIndex((one) => one.id === id);
    const position = Math.max(0, Math.min(place(present), favourites.length - 1));
    const moved = await request("PATCH", `/favourites/${id}`, { body: { position } });
    announce(words("favourites.moved", { place: position + 1, count: moved.length }));
    return moved;
  });
}

function show(found) {
  favourites = found;
  const list = element("ol", {}, favourites.map(item));
  refill(byId("favourites"), favourites.length > 0 ? list : aside(say("favourites.none")));
  document.querySelectorAll("[data-favourite]").forEach(mark);
  handlers.onChange();
}

function item({ id, question }, at) {
  const grip = iconButton("grip", "favourites.move", null, { question });
  grip.classList.add("grip");
  grip.addEventListener("pointerdown", (event) => drag(event, grip, id));
  grip.addEventListener("keydown", (event) => {
    const by = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!by) return;
    event.preventDefault();
    move(id, (present) => present + by);
  });
  const ask = element("button", { class: "quiet entry", onclick: () => handlers.onAsk(question) }, element("span", {}, question));
  const more = moreButton(question, () => [
    at > 0 && { icon: "up", text: say("favourites.up"), run: () => move(id, (present) => present - 1) },
    at < favourites.length - 1 && { icon: "down", text: say("favourites.down"), run: () => move(id, (present) => present + 1) },
    { icon: "trash", danger: true, text: say("favourites.remove"), run: () => change(() => request("DELETE", `/favourites/${id}`)) },
  ]);
  [grip.dataset.key, ask.dataset.key, more.dataset.key] = [`grip${id}`, `ask${id}`, `more${id}`];
  return element("li", {}, grip, ask, more);
}

/** By pointer events, since HTML's own dragging does not work by touch. */
function drag(start, grip, id) {
  if (start.button !== 0) return;
  const row = grip.parentElement;
  const rows = [...row.parentElement.children];
  const boxes = rows.map((one) => one.getBoundingClientRect());
  const from = rows.indexOf(row);
  let to = from;
  const dragging = new AbortController();
  const { signal } = dragging;
  const onMove = ({ clientY }) => {
    to = Math.max(0, boxes.findLastIndex((box) => box.top <= clientY));
    for (const [at, other] of rows.entries()) {
      const way = Number(at >= to && at < from) - Number(at <= to && at > from);
      other.style.translate = `0 ${at === from ? clientY - start.clientY : way * boxes[from].height}px`;
    }
  };
  const onEnd = ({ type }) => {
    dragging.abort();
    if (type === "pointerup" && to !== from) move(id, () => to);
    else show(favourites);
  };
  row.classList.add("dragged");
  grip.setPointerCapture(start.pointerId);
  grip.addEventListener("pointermove", onMove, { signal });
  for (const type of ["pointerup", "pointercancel"]) grip.addEventListener(type, onEnd, { signal });
}
