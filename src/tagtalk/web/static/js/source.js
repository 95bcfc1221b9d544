// A figure in an answer opens its source: what it is of, its period, its rows and its query.

import { codeBlock } from "./controls.js";
import { element, fill } from "./dom.js";
import { labelled, say } from "./language.js";

/** Makes each figure in `text` a button, and returns the panel that they open. */
export function sourcePanel(text, facts) {
  const figures = [...text.querySelectorAll("[data-fact]")];
  if (figures.length === 0) return null;
  const panel = element("div", { class: "source", role: "region", hidden: true, ...labelled("source.title") });
  const toggle = (figure) => {
    panel.hidden = figure.ariaExpanded === "true";
    for (const other of figures) other.ariaExpanded = other === figure && !panel.hidden;
    fill(panel, details(facts.find(({ id }) => id === figure.dataset.fact)));
    panel.scrollIntoView({ block: "nearest" });
  };
  for (const figure of figures) {
    Object.assign(figure, { role: "button", tabIndex: 0, ariaExpanded: false });
    figure.addEventListener("click", () => toggle(figure));
    figure.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      toggle(figure);
    });
  }
  return panel;
}

function details({ value, unit, statistic, tag, table, labels, period, time, rows, query }) {
  const fields = {
    value: `${value} ${unit ?? ""}`,
    statistic,
    tag: [table, tag, ...labels].filter(Boolean).join(" · "),
    period: period && `${clock(period.start)} – ${clock(period.end)}`,
    time: time && clock(time),
    rows: rows?.toLocaleString("en"),
  };
  const entries = Object.entries(fields)
    .filter(([, said]) => said)
    .flatMap(([name, said]) => [element("dt", {}, say(`source.${name}`)), element("dd", {}, said)]);
  return [element("dl", {}, entries), query && codeBlock(query)];
}

// Times come on the user's wall clock already, which need not be the browser's.
const clock = (time) => time.slice(0, "2024-03-09T14:00:00".length).replace("T", " ");
