// The parts of an answer: its text, charts, tables and files, and how the question was understood.

import { pinButton } from "../dashboards/pin.js";
import { API, download } from "./api.js";
import { chartView } from "./chart.js";
import { attempt, codeBlock, copy, iconButton, saveButton } from "./controls.js";
import { element, grid, icon, notice } from "./dom.js";
import { labelled, say, titled } from "./language.js";
import { sourcePanel } from "./source.js";
import { traceViews } from "./trace.js";

const ARTIFACT_ICONS = { dashboard: "dashboard", report: "report" };
const FORMATS = { csv: "CSV", xlsx: "Excel" };

/** `path` is the turn's on the server, and `again` a button that asks once more. */
export function answerParts({ answer, html, figures, requests }, { ask, path, model, again }) {
  const text = prose(answer, html);
  const files = new Map(answer.artifacts.map((one) => [one.id, one])); // a mere illustration has none
  const [traceButton, trace] = traceViews(answer, model);
  const copyButton = iconButton("copy", "answer.copy", () => copy(answer.text));
  const chartActions = (id) => (title) => [
    id in requests && pinButton(requests[id], title),
    files.has(id) && fileLink(files.get(id)),
  ];
  return [
    text,
    sourcePanel(text, answer.facts),
    again,
    questionButtons("choices", answer.choices, ask),
    ...answer.artifacts.filter(({ id }) => !(id in figures)).map(artifactCard),
    passageLinks(answer.passages, text),
    ...Object.entries(figures).map(([id, figure]) => chartView(figure, chartActions(id))),
    ...answer.tables.map((table, at) => tableView(table, `${path}/tables/${at}`, `table${at}` in requests)),
    ...answer.assumptions.map(notice),
    understanding(answer),
    element("div", { class: "answer-actions" }, copyButton, traceButton),
    trace,
    questionButtons("suggestions", answer.suggestions, ask, "next"),
  ].filter(Boolean);
}

/** `kind` is "choices", "suggestions" or "starters". */
export function questionButtons(kind, questions, ask, iconName) {
  if (questions.length === 0) return null;
  const buttons = questions.map((question) => {
    const name = typeof iconName === "function" ? iconName(question) : iconName;
    return element("button", { onclick: () => ask(question) }, name && icon(name), question);
  });
  return element("div", { class: kind, role: "group", ...labelled(`answer.${kind}`) }, buttons);
}

function prose(answer, html) {
  const text = element("div", { class: `prose ${answer.outcome}`, lang: answer.language });
  text.innerHTML = html; // the only HTML that the page takes: the server made it from Markdown
  for (const block of text.querySelectorAll("pre")) block.replaceWith(codeBlock(block.textContent.trimEnd()));
  for (const table of text.querySelectorAll("table")) table.tabIndex = 0; // it may scroll
  return text;
}

function fileLink({ url }) {
  return element("a", { class: "button quiet", href: url, target: "_blank", ...titled("chart.open") }, icon("open"));
}

function artifactCard({ id, kind, title, url }) {
  // A file has none of the page's navigation to come back by.
  const link = element("a", { class: "cover", href: url, target: url.startsWith(API) && "_blank" }, title);
  const save = () => attempt(() => download(`/artifacts/${id}`, { download: true }));
  return element(
    "div",
    { class: "card artifact" },
    icon(ARTIFACT_ICONS[kind] ?? "trend"),
    element("div", {}, link, element("small", {}, say(`artifact.${kind}`))),
    url.startsWith(API) && iconButton("download", "artifact.save", save, { title }),
  );
}

/** Those that the text does not link to itself. */
function passageLinks(passages, text) {
  const linked = new Set([...text.querySelectorAll("a")].map((link) => link.href));
  const others = new Map(passages.map((one) => [new URL(one.url, location.href).href, one]));
  const links = [...others]
    .filter(([href]) => !linked.has(href) && href.startsWith("http"))
    .map(([href, { document: name, section }]) =>
      element("a", { href, target: "_blank" }, icon("book"), [name, section].filter(Boolean).join(" › ")),
    );
  return links.length > 0 && element("div", { class: "passages", role: "group", ...labelled("answer.passages") }, links);
}

function tableView({ headers, rows, display, truncated }, path, savesWhole) {
  const aligned = headers.map((_, column) => rows.some((row) => typeof row[column] === "number") && "number");
  const table = grid(
    headers.map((header, column) => element("th", { scope: "col", class: aligned[column] }, header)),
    display.map((row) => row.map((cell, column) => element("td", { class: aligned[column] }, cell))),
  );
  const whenCut = savesWhole ? "table.firstOfFile" : "table.first";
  const count = say(truncated ? whenCut : "rows", { count: display.length });
  const buttons = Object.entries(FORMATS).map(([format, name]) => saveButton(name, () => download(path, { format })));
  return element("figure", { class: "rows" }, table, element("figcaption", {}, count, buttons));
}

function understanding({ understood, language }) {
  if (understood.length === 0) return null;
  const chips = understood.map(({ name, value }) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value)),
  );
  const group = { class: "understood", role: "group", ...labelled("answer.understood") };
  return element("div", group, element("dl", { lang: language }, chips));
}
