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

export function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return fill(made, ...children);
}

export function icon(name) {
  const use = svgElement("use", { href: `/static/icons.svg#${name}` });
  return svgElement("svg", { class: "icon", "aria-hidden": "true" }, use);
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

const IME_KEY_CODE = 229;

/**
 * Enter first finishes a Korean syllable, and must do nothing else. Safari has ended the
 * composition by then, and shows only by the key code that the press belonged to it.
 */
export const isComposing = (event) => event.isComposing || event.keyCode === IME_KEY_CODE;

/** Calls `action` once, when the element first comes on the screen. Gives a way to cancel. */
export function whenSeen(node, action) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    action();
  });
  observer.observe(node);
  return () => observer.disconnect();
}

/** Has the browser save what an address holds. */
export const saveAs = (href, name) => element("a", { href, download: name }).click();

const SAVING_MS = 60_000;

export function saveBlob(blob, name) {
  const href = URL.createObjectURL(blob);
  saveAs(href, name);
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

const TYPING_PAUSE_MS = 200;

/** Calls `action` whenever the typing in `input` pauses. */
export function afterTyping(input, action) {
  let pause;
  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(action, TYPING_PAUSE_MS);
  });
}
