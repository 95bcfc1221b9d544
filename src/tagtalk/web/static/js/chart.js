// Draws a figure with Plotly, which is large and so is loaded when the first chart needs it.

import { element, fill, problem } from "./dom.js";
import { say } from "./language.js";
import { onTheme } from "./theme.js";

let loading;

export function chartView(figure, link) {
  const plot = element("div", { class: figure.layout.showlegend ? "plot with-legend" : "plot" });
  draw(plot, figure).catch(() => fill(plot, problem(say("chart.failed"))));
  // The title is escaped for Plotly, and a label wants it as it was.
  const title = new DOMParser().parseFromString(figure.layout.title.text, "text/html").body.textContent;
  const caption = element("figcaption", {}, say("chart.hint"), link);
  return element("figure", { class: "chart", "aria-label": title }, plot, caption);
}

onTheme(() => {
  for (const plot of document.querySelectorAll(".js-plotly-plot")) {
    const { color, backgroundColor } = getComputedStyle(plot);
    Plotly.relayout(plot, { "font.color": color, paper_bgcolor: backgroundColor });
  }
});

/** Plotly listens to the window for each chart, which would keep a removed chart in memory. */
export function releaseCharts() {
  for (const plot of document.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
}

/** Draws in the page's colours: give `plot` a background. It follows the theme from then on. */
export async function draw(plot, figure) {
  await (loading ??= loadPlotly());
  if (!plot.isConnected) return;
  const { color, backgroundColor } = getComputedStyle(plot);
  const layout = { ...figure.layout, font: { ...figure.layout.font, color }, paper_bgcolor: backgroundColor };
  await Plotly.newPlot(plot, { ...figure, layout });
}

function loadPlotly() {
  return new Promise((onload, reject) => {
    const onerror = () => {
      loading = undefined;
      reject();
    };
    document.head.append(element("script", { src: "/static/plotly/plotly.min.js", onload, onerror }));
  });
}
