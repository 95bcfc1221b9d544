// Draws a figure with Plotly, which is large and so is loaded when the first chart needs it.

import { saveButton } from "./controls.js";
import { element, fill, problem, whenSeen } from "./dom.js";
import { say, words } from "./language.js";
import { savePicture } from "./picture.js";
import { onTheme } from "./theme.js";

const PICTURE = { width: 1000, height: 450 };
const isTouched = matchMedia("(pointer: coarse)");
let loading;

/** `actionsFor(title)` gives more buttons for under the chart. */
export function chartView(figure, actionsFor) {
  const plot = element("div", { class: figure.layout.showlegend ? "plot with-legend" : "plot" });
  whenSeen(plot, () => draw(plot, forTheChat(figure)).catch(() => fill(plot, problem(say("chart.failed")))));
  // The title is escaped for Plotly, and the page wants it as it was.
  const title = new DOMParser().parseFromString(figure.layout.title.text, "text/html").body.textContent;
  const save = async () => {
    await (loading ??= loadPlotly());
    const { data, layout } = plot.layout ? plot : forTheChat(figure); // as it is zoomed, and less what is hidden
    await savePicture({ title, figures: [{ data, layout, height: PICTURE.height }], width: PICTURE.width });
  };
  const picture = saveButton("PNG", save);
  const caption = element("figcaption", {}, say(isTouched.matches ? "chart.touchHint" : "chart.hint"), picture, actionsFor(title));
  return element("figure", { class: "chart", "aria-label": title }, element("h3", {}, title), plot, caption);
}

/** The title stands outside, where it can wrap. A finger scrolls the page until it picks a tool. */
function forTheChat({ data, layout, config }) {
  return {
    data,
    layout: { ...layout, title: {}, margin: { ...layout.margin, t: 14 }, ...(isTouched.matches && { dragmode: false }) },
    config: { ...config, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]] },
  };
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
