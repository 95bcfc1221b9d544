// The parts of an answer: its text, charts and tables, and how the question was understood.

import { API } from "./api.js";
import { chartView } from "./chart.js";
import { element, grid, icon, notice } from "./dom.js";
import { labelled, say } from "./language.js";
import { sourcePanel } from "./source.js";

export function answerParts({ answer, html, figures }, ask) {
  const text = element("div", { class: `prose ${answer.outcome}`, lang: answer.language });
  text.innerHTML = html; // the only HTML that the page takes: the server made it from Markdown
  const files = new Set(answer.artifacts.map(({ id }) => id)); // a mere illustration has none
  return [
    text,
    sourcePanel(text, answer.facts),
    questionButtons("choices", answer.choices, ask),
    ...Object.entries(figures).map(([id, figure]) => chartView(figure, files.has(id) && fileLink(id))),
    ...answer.tables.map(tableView),
    ...answer.assumptions.map(notice),
    ...understanding(answer),
    questionButtons("suggestions", answer.suggestions, ask, "next"),
  ].filter(Boolean);
}

/** `kind` is "choices", "suggestions" or "starters". */
export function questionButtons(kind, questions, ask, iconName) {
  if (questions.length === 0) return null;
  const buttons = questions.map((question) =>
    element("button", { onclick: () => ask(question) }, iconName && icon(iconName), question),
  );
  return element("div", { class: kind, role: "group", ...labelled(`answer.${kind}`) }, buttons);
}

function fileLink(id) {
  const link = { class: "button quiet", href: `${API}/artifacts/${id}`, target: "_blank" };
  return element("a", link, icon("open"), say("chart.open"));
}

function tableView({ headers, rows, display, truncated }) {
  const aligned = headers.map((_, column) => rows.some((row) => typeof row[column] === "number") && "number");
  const table = grid(
    headers.map((header, column) => element("th", { scope: "col", class: aligned[column] }, header)),
    display.map((row) => row.map((cell, column) => element("td", { class: aligned[column] }, cell))),
  );
  const count = say(truncated ? "table.first" : "rows", { count: display.length });
  const scrolls = display.length > 8;
  return element("div", { class: "rows" }, table, (truncated || scrolls) && element("p", {}, count));
}

function understanding({ understood, steps, language }) {
  const queries = [...new Set(steps.flatMap((step) => step.queries))];
  if (understood.length + queries.length === 0) return [];
  const chips = understood.map(({ name, value }) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value)),
  );
  const code = element("div", { class: "queries", hidden: true }, queries.map((query) => element("pre", {}, query)));
  const toggle = element("button", { class: "quiet", "aria-expanded": "false" }, icon("code"), say("answer.query"));
  toggle.addEventListener("click", () => {
    code.hidden = !code.hidden;
    toggle.setAttribute("aria-expanded", !code.hidden);
    code.scrollIntoView({ block: "nearest" });
  });
  const group = { class: "understood", role: "group", ...labelled("answer.understood") };
  return [element("div", group, element("dl", { lang: language }, chips), queries.length > 0 && toggle), code];
}
