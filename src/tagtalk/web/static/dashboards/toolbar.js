// The time picker, the refresh control and the dashboard's own menu.

import { askingFor } from "../js/api.js";
import { attempt, copy, field, formDialog, moreButton, toast, withMenu } from "../js/controls.js";
import { element, icon } from "../js/dom.js";
import { labelled, say, titled, words } from "../js/language.js";
import { dashboardItems, send } from "./actions.js";
import { fromWall, periodOf, toWall } from "./clock.js";

const PERIODS = [
  "all", "last 15 minutes", "last 1 hour", "last 8 hours", "last 24 hours", "last 7 days", "last 30 days", "last 1 year",
  "this day", "previous day", "this week", "previous week", "this month", "previous month",
];
const REFRESHES = [0, 5, 30, 60, 300, 900, 3600];

/** `view` has `setPeriod(text or null)`, `setRefresh(seconds)`, `refresh` and `reload()`. */
export function toolbar(board, view) {
  const isMoved = board.shown !== board.period;
  const keep = async () => {
    await send("PATCH", `/${board.id}`, { body: { period: board.shown } });
    toast(words("period.kept"));
    view.setPeriod(null);
  };
  return [
    isMoved && element("button", { id: "reset", class: "quiet", onclick: () => view.setPeriod(null) }, say("period.reset")),
    isMoved && board.is_own && element("button", { id: "keep", class: "quiet", onclick: () => attempt(keep) }, say("period.keep")),
    picker(board, view),
    refresher(view),
    Object.assign(moreButton(board.title, () => items(board, view)), { id: "more" }),
  ];
}

export const addPanelLink = (board) => askingFor(words("boards.addAsk", { title: board.title }));

function items(board, view) {
  const undo = async () => {
    await send("POST", `/${board.id}/undo`);
    toast(words("boards.undone"));
    await view.reload();
  };
  const actions = { period: board.shown, onChange: view.reload, onDelete: () => location.assign("/dashboards") };
  return [
    board.can_undo && { icon: "undo", text: say("boards.undo"), run: undo },
    board.is_own && { icon: "plus", text: say("boards.add"), run: () => location.assign(addPanelLink(board)) },
    { icon: "link", text: say("boards.copyLink"), run: () => copy(location.href) },
    ...dashboardItems(board, actions),
  ];
}

const tool = (id, key, content, onclick, more = {}) => element("button", { id, onclick, ...titled(key), ...more }, content);

function picker(board, view) {
  const [start, end] = [board.start, board.end].map(fromWall);
  const length = end - start;
  const move = (by) => () => view.setPeriod(`${toWall(start + by * length)}/${toWall(end + by * length)}`);
  const name = board.shown.includes("/") ? words("period.dates") : board.period_name; // the dates stand under the title
  const menu = element("button", { id: "period", ...labelled("period.label", { name }) }, icon("clock"), name);
  withMenu(menu, () => [
    { icon: "calendar", text: say("period.custom"), run: () => chooseDates(board, view) },
    ...PERIODS.map((period) => ({ text: say(`period.${period}`), checked: period === board.shown, run: () => view.setPeriod(period) })),
  ]);
  const isAll = { disabled: board.shown === "all" };
  return element(
    "div",
    { class: "joined" },
    tool("earlier", "period.earlier", icon("chevron"), move(-1), { class: "mirrored", ...isAll }),
    menu,
    tool("later", "period.later", icon("chevron"), move(1), isAll),
    tool("wider", "period.wider", icon("expand"), () => view.setPeriod(periodOf(start - length / 2, end + length / 2)), isAll),
  );
}

function chooseDates(board, view) {
  const input = (time) => element("input", { type: "datetime-local", step: 1, required: true, value: time.slice(0, 19).replace(" ", "T") });
  const [from, to] = [board.start, board.end].map(input);
  formDialog({
    title: board.zone,
    body: element("div", { class: "stack" }, field(say("period.from"), from), field(say("period.to"), to)),
    confirm: say("period.apply"),
    onSubmit() {
      if (fromWall(to.value) <= fromWall(from.value)) throw new Error(words("period.backwards"));
      view.setPeriod(`${from.value}/${to.value}`);
    },
  });
}

function refresher(view) {
  const nameOf = (seconds) => {
    if (!seconds) return words("refresh.off");
    return seconds % 60 ? words("refresh.seconds", { count: seconds }) : words("refresh.minutes", { count: seconds / 60 });
  };
  const name = nameOf(view.refresh);
  const menu = withMenu(element("button", { id: "interval", ...titled("refresh.label", { name }) }, name), () =>
    REFRESHES.map((seconds) => ({ text: nameOf(seconds), checked: seconds === view.refresh, run: () => view.setRefresh(seconds) })),
  );
  return element("div", { class: "joined" }, tool("refresh", "refresh.now", icon("refresh"), () => view.reload()), menu);
}
