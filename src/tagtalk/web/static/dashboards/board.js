// The live page of one dashboard. The period being looked at is in the address, so that Back
// undoes a zoom and a copied link shows the same thing.

import { attempt, emptyState } from "../js/controls.js";
import { byId, element, fill } from "../js/dom.js";
import { language, onLanguage, say, words } from "../js/language.js";
import { setTitle, startPage } from "../js/shell.js";
import { send, sharingWords } from "./actions.js";
import { Panel } from "./panel.js";
import { addPanelLink, toolbar } from "./toolbar.js";
import { en, ko } from "./words.js";

const AT_ONCE = 3; // panels being fetched, which leaves the server room for other users

const path = `/${location.pathname.split("/").pop()}`;
const panels = new Map();
let loading, timer, updated, chosenRefresh, toolbarFor;

const view = {
  board: null,
  reload,
  get refresh() {
    return chosenRefresh ?? view.board.refresh;
  },
  setPeriod(period) {
    const address = location.pathname + (period ? `?${new URLSearchParams({ period })}` : "");
    if (address !== location.pathname + location.search) history.pushState(null, "", address);
    reload();
  },
  async setRefresh(refresh) {
    if (view.board.is_own) await view.edit("PATCH", "", { refresh });
    else chosenRefresh = refresh;
    reload();
  },
  async edit(method, part, body) {
    await send(method, path + part, { body });
    lay(await fetchLayout());
  },
  /** Puts one panel where another is. */
  async move(id, to) {
    const order = view.board.panels.map((one) => one.id);
    const place = order.indexOf(to);
    order.splice(place, 0, ...order.splice(order.indexOf(id), 1));
    await view.edit("PATCH", "", { order });
    panels.get(id).section.querySelector("header button").focus();
  },
  point(time, source) {
    for (const panel of panels.values()) panel.mark(panel === source ? null : time);
  },
};

startPage({ words: { en, ko } });
onLanguage(reload);
addEventListener("popstate", reload);
document.addEventListener("visibilitychange", () => document.hidden || (view.board && view.refresh && reload()));
allowDragging();
reload();

function fetchLayout(signal) {
  const period = new URLSearchParams(location.search).get("period");
  return send("GET", path, { query: period ? { period } : {}, signal });
}

async function reload() {
  clearTimeout(timer);
  loading?.abort();
  const { signal } = (loading = new AbortController());
  try {
    const board = await fetchLayout(signal);
    updated = new Date().toLocaleTimeString("en-GB", { timeZone: board.zone });
    lay(board);
    await loadPanels(signal);
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
  // Counted from the end, so that a slow dashboard is never asked for twice at once.
  if (!signal.aborted && view.board && view.refresh) timer = setTimeout(() => document.hidden || reload(), view.refresh * 1000);
}

/** Those in sight come first. */
async function loadPanels(signal) {
  const distance = ({ section }) => Math.abs(section.getBoundingClientRect().top - innerHeight / 3);
  const waiting = [...panels.values()].sort((a, b) => distance(a) - distance(b));
  for (const { section } of waiting) section.ariaBusy = true;
  const work = async () => {
    while (waiting.length && !signal.aborted) await waiting.shift().load(signal);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

function lay(board) {
  view.board = board;
  setTitle(board.title);
  byId("title").textContent = board.title;
  const facts = [board.dates, board.zone, words("boards.updated", { time: updated }), sharingWords(board)];
  byId("facts").textContent = facts.filter(Boolean).join(" · ");
  layToolbar(board);
  const snapshot = board.snapshot && element("a", { href: board.snapshot }, say("boards.snapshot"));
  fill(byId("notices"), board.notices.map((text, at) => element("p", { class: "board-notice" }, text, at === 0 && snapshot)));
  if (!board.panels.length) {
    const add = board.is_own && element("a", { class: "button", href: addPanelLink(board) }, say("boards.add"));
    byId("notices").append(emptyState("dashboard", say("boards.empty"), say("boards.how"), add));
  }
  layPanels(board.panels);
}

/** Only when it has changed, so that a refresh does not take the keyboard's focus or an open menu. */
function layToolbar(board) {
  const state = JSON.stringify([board, view.refresh, language]);
  if (state === toolbarFor) return;
  toolbarFor = state;
  const focused = byId("toolbar").contains(document.activeElement) && document.activeElement.id;
  fill(byId("toolbar"), toolbar(board, view));
  if (focused) (byId(focused) ?? byId("period")).focus();
}

function layPanels(places) {
  for (const [id, panel] of panels) {
    if (places.some((place) => place.id === id)) continue;
    panel.release();
    panel.section.remove();
    panels.delete(id);
  }
  for (const kind of ["tile", "chart"]) {
    const holder = byId(`${kind}s`);
    places
      .filter((place) => place.kind === kind)
      .forEach((place, at) => {
        if (!panels.has(place.id)) panels.set(place.id, new Panel(view));
        const section = panels.get(place.id).place(place);
        if (holder.children[at] !== section) holder.insertBefore(section, holder.children[at] ?? null);
      });
  }
}

/** What is on the screen stays, marked as old: on a wall display, that beats a blank page. */
function showFailure(error) {
  if (view.board && error.status !== 404) {
    fill(byId("notices"), element("p", { class: "board-notice" }, say("boards.stale", { reason: error.message })));
    return;
  }
  view.board = toolbarFor = null;
  layPanels([]);
  for (const id of ["title", "facts", "toolbar"]) fill(byId(id));
  const isBadPeriod = error.status === 400 && location.search;
  const way = isBadPeriod ? { href: location.pathname, text: "period.reset" } : { href: "/dashboards", text: "boards.all" };
  fill(byId("notices"), emptyState("warning", say("boards.missing"), error.message, element("a", { class: "button", href: way.href }, say(way.text))));
}

function allowDragging() {
  let dragged;
  const panelAt = (event) => [...panels.values()].find(({ section }) => section.contains(event.target));
  const targetAt = (event) => {
    const target = panelAt(event);
    return dragged && target !== dragged && target?.about.kind === dragged.about.kind ? target : null;
  };
  const mark = (target) => panels.forEach((panel) => panel.section.classList.toggle("target", panel === target));
  document.addEventListener("dragstart", (event) => (dragged = event.target.matches?.("header") && panelAt(event)));
  document.addEventListener("dragover", (event) => {
    if (targetAt(event)) event.preventDefault();
    mark(targetAt(event));
  });
  document.addEventListener("drop", (event) => {
    const [moved, target] = [dragged, targetAt(event)];
    if (target) attempt(() => view.move(moved.about.id, target.about.id));
  });
  document.addEventListener("dragend", () => mark((dragged = null)));
}
