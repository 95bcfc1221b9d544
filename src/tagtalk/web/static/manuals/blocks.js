// A manual's blocks as elements. They are plain text, so a document can bring no markup.

import { element } from "../js/dom.js";

const isRow = (block) => ["header", "row"].includes(block.kind);

/** `isCited(index)` tells which blocks to mark. */
export function blockElements(blocks, isCited = () => false) {
  const made = [];
  blocks.forEach((block, index) => {
    const shown = blockElement(block);
    shown.classList.toggle("cited", isCited(index));
    if (!isRow(block)) return made.push(shown);
    if (!index || !isRow(blocks[index - 1])) made.push(element("div", { class: "grid", tabindex: 0 }, element("table")));
    made.at(-1).firstChild.append(shown);
  });
  return made;
}

function blockElement({ kind, text }) {
  if (kind === "code") return element("pre", { class: "code" }, text);
  if (!isRow({ kind })) return element("p", { class: kind }, kind === "item" ? text.replace(/^[-*] /, "• ") : text);
  return element("tr", {}, text.split("\t").map((cell) => element(kind === "header" ? "th" : "td", {}, cell)));
}
