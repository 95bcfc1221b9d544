// The list of dashboards.

import { askingFor } from "../js/api.js";
import { emptyState, moreButton, starterLinks } from "../js/controls.js";
import { byId, element, fill, icon, problem } from "../js/dom.js";
import { fromNow } from "../js/formats.js";
import { onLanguage, say, words } from "../js/language.js";
import { startPage } from "../js/shell.js";
import { dashboardItems, send, sharingWords } from "./actions.js";
import { en, ko } from "./words.js";

startPage({ words: { en, ko }, title: "boards.title" });
onLanguage(show);
show();

async function show() {
  byId("new").href = askingFor(words("boards.ask"));
  try {
    const boards = await send("GET", "");
    fill(byId("content"), boards.length ? element("ul", { class: "list" }, boards.map(row)) : nothingYet());
  } catch (error) {
    fill(byId("content"), problem(error.message));
  }
}

function row(board) {
  const facts = [
    board.charts && words("boards.charts", { count: board.charts }),
    board.tiles && words("boards.tiles", { count: board.tiles }),
    board.period_name,
    words("boards.changed", { when: fromNow(board.updated) }),
  ];
  const sharing = sharingWords(board);
  return element(
    "li",
    {},
    icon("dashboard"),
    element("div", {}, element("a", { class: "cover", href: board.url }, board.title), element("small", {}, facts.filter(Boolean).join(" · "))),
    board.missing_tables.length > 0 && element("span", { class: "badge" }, say("boards.noData")),
    sharing && element("span", { class: "badge plain" }, sharing),
    moreButton(board.title, () => dashboardItems(board, { onChange: show, onDelete: show })),
  );
}

function nothingYet() {
  const starters = starterLinks("boards.ask", "boards.askAdvanced");
  return emptyState("dashboard", say("boards.none"), say("boards.how"), starters);
}
