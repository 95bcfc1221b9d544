// Builds elements. A string child is always text, so no name or cell can become markup.

export const byId = (id) => document.getElementById(id);

/** `element("button", { class: "quiet", onclick }, "text", child)`. False and null are left out. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name.slice("on".length), value);
    else if (present(value)) made.setAttribute(name, value);
  }
  return fill(made, ...children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().filter(present));
  return parent;
}

const present = (value) => value !== false && value !== null && value !== undefined;

export function icon(name) {
  const SVG = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `/static/icons.svg#${name}`);
  return svg;
}

export const notice = (text) => element("p", { class: "notice" }, icon("info"), text);
export const problem = (text) => element("p", { class: "notice problem" }, icon("warning"), text);

/** A table that scrolls, by keyboard too. */
export function grid(headings, rows) {
  const head = element("thead", {}, element("tr", {}, headings));
  const body = element("tbody", {}, rows.map((cells) => element("tr", {}, cells)));
  return element("div", { class: "grid", tabindex: 0 }, element("table", {}, head, body));
}

/** Says something to a screen reader. */
export function announce(text) {
  fill(byId("announcer"), element("p", {}, text));
}
