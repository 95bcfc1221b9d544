// The sidebar's three tabs. On a narrow screen it is a drawer that opens over the chat.

import { byId, element, fill } from "./dom.js";

const TABS = ["chats", "data", "favourites"];

export function startSidebar() {
  byId("open-sidebar").addEventListener("click", () => setOpen(true));
  byId("close-sidebar").addEventListener("click", closeDrawer);
  byId("scrim").addEventListener("click", closeDrawer);
  byId("sidebar").addEventListener("keydown", (event) => event.key === "Escape" && closeDrawer());
  matchMedia("(width > 1000px)").addEventListener("change", closeDrawer);

  for (const [at, name] of TABS.entries()) {
    byId(`${name}-tab`).addEventListener("click", () => showTab(name));
    byId(`${name}-tab`).addEventListener("keydown", ({ key }) => {
      const next = { ArrowRight: (at + 1) % TABS.length, ArrowLeft: at - 1, Home: 0, End: -1 }[key];
      if (next === undefined) return;
      showTab(TABS.at(next));
      byId(`${TABS.at(next)}-tab`).focus();
    });
  }
  const last = sessionStorage.getItem("tab");
  if (TABS.includes(last)) showTab(last);
}

export function showTab(chosen) {
  sessionStorage.setItem("tab", chosen);
  for (const name of TABS) {
    Object.assign(byId(`${name}-tab`), { ariaSelected: name === chosen, tabIndex: name === chosen ? 0 : -1 });
    byId(`${name}-panel`).hidden = name !== chosen;
  }
}

/** Shows a tab unless one is shown already. */
export function suggestTab(name) {
  if (TABS.every((one) => byId(`${one}-panel`).hidden)) showTab(name);
}

export function closeDrawer() {
  if (byId("sidebar").classList.contains("open")) setOpen(false);
}

function setOpen(open) {
  byId("sidebar").classList.toggle("open", open);
  byId("open-sidebar").setAttribute("aria-expanded", open);
  document.querySelector("main").inert = byId("navigation").inert = open;
  byId(open ? "close-sidebar" : "open-sidebar").focus();
}

export const aside = (text) => element("p", { class: "aside" }, text);

/** Fills a list anew, and gives the focus back to the control with the same `data-key`. */
export function refill(list, ...children) {
  const key = list.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(list, ...children);
  if (key) list.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}
