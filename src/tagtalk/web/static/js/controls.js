// Controls that every page shares. A text is a string, or `say(key)` to follow the language.

import { askingFor } from "./api.js";
import { byId, element, fill, icon, problem } from "./dom.js";
import { say, titled, words } from "./language.js";

const TOAST_MS = 4000;
const PROBLEM_TOAST_MS = 10_000;
const MENU_MARGIN = 6;

let lastId = 0;
export const newId = () => `control-${++lastId}`;

/** A button that shows only an icon. `key` and `values` give its name and tooltip. */
export function iconButton(iconName, key, onclick, values) {
  return element("button", { type: "button", class: "quiet", onclick, ...titled(key, values) }, icon(iconName));
}

/** Saves something in a `format`, such as "CSV". A second press waits for the first to end. */
export function saveButton(format, save) {
  const onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = true;
    await attempt(save);
    button.ariaBusy = null;
  };
  const button = element("button", { class: "quiet", onclick, ...titled("saveAs", { format }) }, icon("download"), format);
  return button;
}

export function toast(text, { isProblem = false } = {}) {
  const shown = element("p", { class: isProblem ? "toast problem" : "toast" }, icon(isProblem ? "warning" : "check"), text);
  fill(byId("toasts"), shown);
  setTimeout(() => shown.remove(), isProblem ? PROBLEM_TOAST_MS : TOAST_MS);
}

/** Runs an action. If it fails, a toast says why and the result is undefined. */
export async function attempt(action) {
  try {
    return await action();
  } catch (error) {
    toast(error.message, { isProblem: true });
  }
}

export async function copy(text) {
  // The clipboard's own interface is missing on plain HTTP, as on a plant's network.
  const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  if (isCopied || copyBySelecting(text)) toast(words("copied"));
  else toast(words("copyFailed"), { isProblem: true });
}

function copyBySelecting(text) {
  const focused = document.activeElement;
  const box = element("textarea", { class: "unseen", readonly: true }, text);
  (focused.closest("dialog") ?? document.body).append(box);
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  focused.focus();
  return isCopied;
}

export function codeBlock(text) {
  const button = iconButton("copy", "copy", () => copy(text));
  return element("div", { class: "code-block" }, element("pre", { class: "code" }, text), button);
}

export function emptyState(iconName, title, text, ...actions) {
  return element("div", { class: "empty" }, icon(iconName), element("h2", {}, title), element("p", {}, text), actions);
}

/** Links that each open a new chat with one of these questions. */
export function starterLinks(...keys) {
  const link = (key) => element("a", { class: "button", href: askingFor(words(key)) }, words(key));
  return element("div", { class: "row" }, keys.map(link));
}

export function field(label, control, hint) {
  const note = hint && element("small", { id: newId() }, hint);
  control.id ||= newId();
  if (note) control.setAttribute("aria-describedby", note.id);
  return element("div", { class: "field" }, element("label", { for: control.id }, label), control, note);
}

/**
 * A form in a dialog. `onSubmit(form)` may be async; if it throws, the dialog stays and says why.
 * Resolves to whether it was confirmed.
 */
export function formDialog({ title, body, confirm = say("save"), danger = false, onSubmit = () => {} }) {
  const heading = element("h2", { id: newId() }, title);
  const refusal = element("div", { role: "alert" });
  const cancel = element("button", { type: "button", autofocus: danger, onclick: () => dialog.close() }, say("cancel"));
  const submit = element("button", { class: danger ? "primary danger" : "primary" }, confirm);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (submit.ariaBusy) return;
    submit.ariaBusy = true;
    try {
      await onSubmit(event.target);
      dialog.close("confirmed");
    } catch (error) {
      fill(refusal, problem(error.message));
    }
    submit.ariaBusy = null;
  };
  const form = element(
    "form",
    { onsubmit },
    element("div", { class: "dialog-head" }, heading),
    element("div", { class: "dialog-body stack" }, body, refusal),
    element("div", { class: "dialog-foot" }, cancel, submit),
  );
  const dialog = document.body.appendChild(element("dialog", { "aria-labelledby": heading.id }, form));
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirmed");
    }),
  );
}

/** Asks before something that cannot be undone. */
export function confirmDialog({ title, text, confirm = say("delete"), danger = true, onSubmit }) {
  return formDialog({ title, body: element("p", {}, text), confirm, danger, onSubmit });
}

/** `onSubmit` gets the new name. */
export function renameDialog({ name, longest = 200, title = say("rename"), onSubmit }) {
  const input = element("input", { value: name, required: true, maxlength: longest, autocomplete: "off" });
  const closed = formDialog({ title, body: field(say("name"), input), onSubmit: () => onSubmit(input.value.trim()) });
  input.select();
  return closed;
}

/**
 * Makes `button` open a menu, and returns it. `items()` gives, at once or in a promise,
 * `{ text, run, icon, note, danger, checked }` for each; a false one is left out.
 */
export function withMenu(button, items) {
  Object.assign(button, { ariaHasPopup: "menu", ariaExpanded: false });
  let wasOpen = false; // a press on the button closes its menu before the click comes
  button.addEventListener("pointerdown", () => (wasOpen = button.ariaExpanded === "true"));
  button.addEventListener("click", async () => {
    const isClosing = wasOpen;
    wasOpen = false;
    const listed = !isClosing && (await attempt(items));
    if (listed) openMenu(button, listed.filter(Boolean));
  });
  return button;
}

/** The "…" button of a thing in a list. */
export const moreButton = (name, items) => withMenu(iconButton("more", "more", null, { name }), items);

function openMenu(button, items) {
  const entries = items.map((item) => menuItem(item, () => menu.hidePopover()));
  const onkeydown = (event) => {
    const at = entries.indexOf(document.activeElement);
    const next = { ArrowDown: (at + 1) % entries.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined && !["Tab", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (next === undefined) menu.hidePopover();
    else entries.at(next).focus();
  };
  const onbeforetoggle = ({ newState }) => {
    button.ariaExpanded = newState === "open";
    if (newState === "closed") setTimeout(() => menu.remove());
  };
  const name = button.ariaLabel ?? button.textContent;
  const menu = element("div", { class: "menu", role: "menu", popover: "", "aria-label": name, onkeydown, onbeforetoggle });
  (button.closest("dialog, main, aside") ?? document.body).append(fill(menu, entries));
  button.focus(); // a popover gives the focus back to where it was
  menu.showPopover();
  place(menu, button.getBoundingClientRect());
  (menu.querySelector("[aria-checked=true]") ?? entries[0])?.focus();
}

function menuItem({ text, run, icon: iconName, note, danger, checked }, close) {
  const isChoice = checked !== undefined;
  const attributes = {
    type: "button",
    class: danger ? "quiet danger" : "quiet",
    role: isChoice ? "menuitemradio" : "menuitem",
    "aria-checked": isChoice && String(checked),
    tabindex: -1,
    onclick() {
      close();
      attempt(run);
    },
  };
  const label = element("span", {}, text, note && element("small", {}, note));
  return element("button", attributes, iconName && icon(iconName), label, checked && icon("check"));
}

/** Under the button, or over it where there is no room. */
function place(menu, { left, right, top, bottom }) {
  const { width, height } = menu.getBoundingClientRect();
  const x = left + width + MENU_MARGIN <= innerWidth ? left : right - width;
  const y = bottom + height + 2 * MENU_MARGIN <= innerHeight ? bottom + MENU_MARGIN : top - height - MENU_MARGIN;
  Object.assign(menu.style, { left: `${Math.max(x, MENU_MARGIN)}px`, top: `${Math.max(y, MENU_MARGIN)}px` });
}
