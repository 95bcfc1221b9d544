// Light or dark: as the system has it, until the user chooses the other.

import { byId } from "./dom.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

export function startTheme(onChange) {
  const root = document.documentElement;
  const apply = () => {
    root.dataset.theme = localStorage.getItem("theme") ?? systemTheme();
    onChange();
  };
  byId("theme").addEventListener("click", () => {
    const chosen = root.dataset.theme === "dark" ? "light" : "dark";
    if (chosen === systemTheme()) localStorage.removeItem("theme");
    else localStorage.setItem("theme", chosen);
    apply();
  });
  systemIsDark.addEventListener("change", apply);
  apply();
}
