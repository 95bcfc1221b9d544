// The user's scheduled reports and alerts, and what they have produced.

import { API, askingFor, request } from "../js/api.js";
import { attempt, confirmDialog, emptyState, iconButton, starterLinks } from "../js/controls.js";
import { announce, byId, element, fill, icon } from "../js/dom.js";
import { fromNow, wallClock } from "../js/formats.js";
import { onLanguage, say, words } from "../js/language.js";
import { showUnseen, startPage } from "../js/shell.js";
import { en, ko } from "./words.js";

const ICONS = { report: "report", alert: "bell" };
const PAGE_SIZE = 20;
const MOST_RESULTS = 500;
const POLL_MS = 10_000;

await startPage({ words: { en, ko }, title: "schedules.title" });
const fresh = new Set(); // results stay marked as new for as long as the page is open
let most = PAGE_SIZE;
let shown;

byId("more").addEventListener("click", () => {
  most = Math.min(most + 2 * PAGE_SIZE, MOST_RESULTS);
  attempt(show);
});
onLanguage(() => attempt(show));
attempt(show);
setInterval(() => document.hidden || show().catch(() => {}), POLL_MS);

async function show() {
  byId("new").href = askingFor(words("schedules.askReport"));
  const asked = [request("GET", "/schedules"), request("GET", "/schedules/results", { query: { most } })];
  const [schedules, results] = await Promise.all(asked);
  const unseen = results.filter((result) => !result.is_seen);
  for (const { id } of unseen) fresh.add(id);
  // Drawing what has not changed would take the keyboard's place away.
  const state = JSON.stringify([words("schedules.title"), schedules, results.map((one) => ({ ...one, is_seen: true }))]);
  if (state !== shown) draw(schedules, results);
  shown = state;
  if (unseen.length) await request("POST", "/schedules/seen", { body: { up_to: results[0].id } }).then(showUnseen);
}

function draw(schedules, results) {
  const focused = document.activeElement.id;
  fill(byId("schedules"), schedules.length ? element("ul", { class: "list" }, schedules.map(scheduleRow)) : nothingYet());
  fill(byId("results"), results.map(resultRow));
  byId("history").hidden = !schedules.length;
  byId("no-results").hidden = results.length > 0;
  byId("more").hidden = results.length < most || most === MOST_RESULTS;
  if (focused) (byId(focused) ?? byId("new")).focus();
}

function nothingYet() {
  return emptyState("calendar", say("schedules.none"), say("schedules.how"), starterLinks("schedules.askReport"));
}

function scheduleRow(one) {
  const { id, title } = one;
  const path = `/schedules/${id}`;
  const action = one.is_paused ? "resume" : "pause";

  async function toggle() {
    await request("PATCH", path, { body: { is_paused: !one.is_paused } });
    await show();
    announce(words(`schedules.${action}d`));
  }

  async function remove() {
    const question = { title: say("schedules.delete"), text: words("schedules.deleteText", { title }) };
    if (await confirmDialog({ ...question, onSubmit: () => request("DELETE", path) })) await show().then(showUnseen);
  }

  const button = (name, iconName, key, run) =>
    Object.assign(iconButton(iconName, key, () => attempt(run), { title }), { id: `${name}-${id}` });
  return element(
    "li",
    {},
    icon(ICONS[one.kind]),
    element("div", {}, element("b", {}, title), element("small", {}, standing(one))),
    one.is_paused && element("span", { class: "badge plain" }, say("schedules.paused")),
    one.is_waiting && !one.is_paused && element("span", { class: "badge" }, say("schedules.waiting")),
    button("toggle", one.is_paused ? "play" : "pause", `schedules.${action}`, toggle),
    button("remove", "trash", "schedules.remove", remove),
  );
}

function standing({ is_paused, is_waiting, next_due, tables }) {
  if (is_paused) return words("schedules.pausedNote");
  if (is_waiting) return words("schedules.needs", { tables: tables.join(", ") });
  return next_due ? words("schedules.next", { time: wallClock(next_due), soon: fromNow(next_due) }) : words("schedules.watching");
}

function resultRow(result) {
  const text = element("div", { class: "result" });
  text.innerHTML = result.html; // the server has sanitised it
  const about = [wallClock(result.time), result.title, result.is_delivered && words("results.sent")];
  const problem = result.delivery_problem;
  const link = { class: "button", id: `open-${result.id}`, href: `${API}/artifacts/${result.artifact}`, target: "_blank" };
  return element(
    "li",
    {},
    icon(result.status === "done" ? ICONS[result.kind] : "warning"),
    element(
      "div",
      {},
      element("small", {}, about.filter(Boolean).join(" · ")),
      text,
      problem && element("small", { class: "undelivered" }, say("results.unsent", { problem })),
    ),
    fresh.has(result.id) && element("span", { class: "badge good" }, say("results.new")),
    result.status !== "done" && element("span", { class: "badge bad" }, say(`results.${result.status}`)),
    result.artifact && element("a", link, say("results.open")),
  );
}
