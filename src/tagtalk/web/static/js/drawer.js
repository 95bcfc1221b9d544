// On a narrow screen the sidebar opens over the chat.

import { byId } from "./dom.js";

export function startDrawer() {
  byId("open-sidebar").addEventListener("click", () => setOpen(true));
  byId("close-sidebar").addEventListener("click", closeDrawer);
  byId("scrim").addEventListener("click", closeDrawer);
  byId("sidebar").addEventListener("keydown", (event) => event.key === "Escape" && closeDrawer());
  matchMedia("(width > 900px)").addEventListener("change", closeDrawer);
}

export function closeDrawer() {
  if (byId("sidebar").classList.contains("open")) setOpen(false);
}

function setOpen(open) {
  byId("sidebar").classList.toggle("open", open);
  byId("open-sidebar").setAttribute("aria-expanded", open);
  document.querySelector("main").inert = open;
  byId(open ? "close-sidebar" : "open-sidebar").focus();
}
