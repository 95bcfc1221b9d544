// Light or dark: as the system has it, until the user chooses the other.

import { element, icon } from "./dom.js";
import { titled } from "./language.js";

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

export const onTheme = (listener) => document.addEventListener("tagtalk:theme", () => listener(root.dataset.theme));

export function themeButton() {
  const onclick = () => {
    const chosen = root.dataset.theme === "dark" ? "light" : "dark";
    if (chosen === systemTheme()) localStorage.removeItem("theme");
    else localStorage.setItem("theme", chosen);
    apply();
  };
  return element("button", { id: "theme", class: "quiet", onclick, ...titled("theme") }, icon("theme"));
}

function apply() {
  root.dataset.theme = localStorage.getItem("theme") ?? systemTheme();
  document.dispatchEvent(new Event("tagtalk:theme"));
}

systemIsDark.addEventListener("change", apply);
apply();
