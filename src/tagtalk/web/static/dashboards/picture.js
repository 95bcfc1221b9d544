// Saves a panel as a PNG, headed by its title and period so that it can be passed on.

import { element, saveAs } from "/static/js/dom.js";

const SCALE = 2;
const PADDING = 16;

export async function savePicture(section, title, subtitle) {
  const style = getComputedStyle(section);
  const texts = [...section.querySelectorAll(".panel-caption, .panel-said, .tile-value, .tile-change, .tile-details > div")];
  const lines = [
    { text: title, size: 15, weight: 600 },
    { text: subtitle, size: 12 },
    ...texts.map((one) => ({ text: one.textContent.trim(), ...(one.matches(".tile-value") ? { size: 30, weight: 650 } : { size: 12 }) })),
  ];
  const images = await Promise.all([...section.querySelectorAll(".js-plotly-plot")].map(imageOf));
  const canvas = element("canvas");
  const pen = canvas.getContext("2d");
  const fontOf = ({ size, weight = 400 }) => `${weight} ${size}px ${style.fontFamily}`;
  const widthOf = (line) => ((pen.font = fontOf(line)), pen.measureText(line.text).width + 2 * PADDING);
  const heights = [...lines.map((line) => line.size * 1.5), ...images.map((image) => image.height / SCALE)];
  canvas.width = SCALE * Math.max(section.clientWidth, ...lines.slice(0, 2).map(widthOf));
  canvas.height = SCALE * heights.reduce((sum, height) => sum + height, 2 * PADDING);

  pen.scale(SCALE, SCALE);
  pen.fillStyle = style.backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { fillStyle: style.color, textBaseline: "top" });
  let top = PADDING;
  [...lines, ...images].forEach((part, place) => {
    pen.font = part.size ? fontOf(part) : pen.font;
    if (part.size) pen.fillText(part.text, PADDING, top, canvas.width / SCALE - 2 * PADDING);
    else pen.drawImage(part, 0, top, part.width / SCALE, part.height / SCALE);
    top += heights[place];
  });
  saveAs(canvas.toDataURL("image/png"), `${title}.png`);
}

async function imageOf(plot) {
  const size = { width: plot.clientWidth, height: plot.clientHeight };
  const image = element("img", { src: await Plotly.toImage(plot, { format: "png", scale: SCALE, ...size }) });
  await image.decode();
  return image;
}
