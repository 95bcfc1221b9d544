// What the parts of Settings are built from.

import { element, fill, icon, problem } from "../js/dom.js";
import { ZONES } from "../js/formats.js";
import { labelled, say } from "../js/language.js";

/** `key` names its title, and `key.about` its explanation. */
export function section(key, action, ...children) {
  const title = element("div", {}, element("h2", {}, say(key)), element("p", {}, say(`${key}.about`)));
  return element("section", { class: "stack" }, element("header", {}, title, action), ...children);
}

export const good = (...text) => element("p", { class: "notice good" }, icon("check"), element("span", {}, ...text));
export const badge = (key, tone, values) => element("span", { class: `badge ${tone}` }, say(key, values));
export const outcomeBox = () => element("div", { class: "outcome", role: "status" });

export function addButton(key, onclick) {
  return element("button", { type: "button", onclick }, icon("plus"), say(key));
}

/** `test` resolves to what is shown in `outcome`. With a `name`, the button is one of several. */
export function testButton(outcome, test, { key = "settings.test", name } = {}) {
  async function onclick() {
    if (button.ariaBusy) return;
    button.ariaBusy = true;
    fill(outcome, element("p", { class: "notice" }, element("span", { class: "spinner" }), say("settings.testing")));
    fill(outcome, await test().catch((error) => problem(error.message)));
    button.ariaBusy = null;
  }
  const button = element("button", { type: "button", onclick, ...(name && labelled("settings.testOne", { name })) }, say(key));
  return button;
}

/** No browser offers to fill it in, or to keep it as the site's password. */
export const secretInput = (attributes) =>
  element("input", { type: "password", autocomplete: "new-password", spellcheck: "false", ...attributes });

export const textInput = (attributes) =>
  element("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

export const zoneList = () => element("datalist", { id: "zones" }, ZONES.map((zone) => element("option", { value: zone })));

/** Draws a part again, and gives the keyboard back to the control that has the same label. */
export async function redraw(place, draw) {
  const nameOf = (control) => control?.ariaLabel ?? control?.textContent;
  const name = place.contains(document.activeElement) ? nameOf(document.activeElement) : null;
  await draw();
  const buttons = [...place.querySelectorAll("button")];
  (buttons.find((button) => nameOf(button) === name) ?? buttons[0])?.focus();
}
