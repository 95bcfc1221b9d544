// Saves charts as a PNG, under lines of text that let it be passed on. It goes into a slide or onto
// paper, so it is on white, whatever the page's theme.
import { element, saveAs } from "./dom.js";

const SCALE = 2;
const PADDING = 16;
const LINE_HEIGHT = 1.5;
const INK = "#1b2430";
const PAPER = "#fff";
const MOST_NAME_CHARACTERS = 80;

/**
 * `lines` stand under the title, each `{ text, size, weight }`. `figures` are Plotly's `{ data, layout }`,
 * each with its `height`. Plotly must have been loaded if there are any.
 */
export async function savePicture({ title, lines = [], figures, width: wanted }) {
  const canvas = element("canvas");
  const pen = canvas.getContext("2d");
  const { fontFamily } = getComputedStyle(document.body);
  const texts = [{ text: title, size: 15, weight: 600 }, ...lines].map(({ text, size = 12, weight = 400 }) => {
    pen.font = `${weight} ${size}px ${fontFamily}`;
    return { text, font: pen.font, height: size * LINE_HEIGHT, width: pen.measureText(text).width + 2 * PADDING };
  });
  const width = Math.ceil(Math.max(wanted, ...texts.slice(0, 2).map((line) => line.width))); // a heading cannot wrap
  const images = await Promise.all(figures.map((figure) => imageOf(figure, width)));

  canvas.width = SCALE * width;
  canvas.height = SCALE * [...texts, ...figures].reduce((sum, { height }) => sum + height, 2 * PADDING);
  pen.scale(SCALE, SCALE);
  pen.fillStyle = PAPER;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { fillStyle: INK, textBaseline: "top" });
  let top = PADDING;
  for (const { text, font, height } of texts) {
    pen.font = font;
    pen.fillText(text, PADDING, top, width - 2 * PADDING);
    top += height;
  }
  for (const image of images) {
    pen.drawImage(image, 0, top, width, image.height / SCALE);
    top += image.height / SCALE;
  }
  saveAs(canvas.toDataURL("image/png"), `${[...title].slice(0, MOST_NAME_CHARACTERS).join("")}.png`);
}

async function imageOf({ data, layout, height }, width) {
  const onWhite = { ...layout, font: { ...layout.font, color: INK }, paper_bgcolor: PAPER };
  const src = await Plotly.toImage({ data, layout: onWhite }, { format: "png", scale: SCALE, width, height });
  const image = element("img", { src });
  await image.decode();
  return image;
}
