// Draws a figure with Plotly, which is large and so is loaded when the first chart needs it.

import { attempt } from "./controls.js";
import { element, fill, icon, problem, saveAs, whenSeen } from "./dom.js";
import { say, titled, words } from "./language.js";
import { onTheme } from "./theme.js";

// A saved picture goes into a slide or onto paper, whatever the page's theme.
const PICTURE = { format: "png", width: 1000, height: 500, scale: 2 };
const PICTURE_INK = "#1b2430";
const MOST_NAME_CHARACTERS = 60;

let loading;

/** `actions` are more buttons for under the chart. */
export function chartView(figure, ...actions) {
  const plot = element("div", { class: figure.layout.showlegend ? "plot with-legend" : "plot" });
  whenSeen(plot, () => draw(plot, figure).catch(() => fill(plot, problem(say("chart.failed")))));
  // The title is escaped for Plotly, and a label wants it as it was.
  const title = new DOMParser().parseFromString(figure.layout.title.text, "text/html").body.textContent;
  const onclick = () => attempt(() => savePicture(plot.layout ? plot : figure, title));
  const picture = element("button", { class: "quiet", onclick, ...titled("chart.png") }, icon("download"), "PNG");
  const caption = element("figcaption", {}, say("chart.hint"), picture, actions);
  return element("figure", { class: "chart", "aria-label": title }, plot, caption);
}

/** As it is zoomed, and without the series that are hidden. */
export async function savePicture({ data, layout }, title) {
  await (loading ??= loadPlotly());
  const onWhite = { ...layout, font: { ...layout.font, color: PICTURE_INK }, paper_bgcolor: "#fff" };
  const picture = await Plotly.toImage({ data, layout: onWhite }, PICTURE);
  saveAs(picture, `${[...title].slice(0, MOST_NAME_CHARACTERS).join("")}.png`);
}

onTheme(() => {
  for (const plot of document.querySelectorAll(".js-plotly-plot")) {
    const { color, backgroundColor } = getComputedStyle(plot);
    Plotly.relayout(plot, { "font.color": color, paper_bgcolor: backgroundColor });
  }
});

/** Plotly listens to the window for each chart, which would keep a removed chart in memory. */
export function releaseCharts(within = document) {
  for (const plot of within.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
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
      reject(new Error(words("chart.failed")));
    };
    document.head.append(element("script", { src: "/static/plotly/plotly.min.js", onload, onerror }));
  });
}
