// Light or dark: as the system is, until the reader chooses.

import { byId, fill } from "./dom.js";

const THEME_KEY = "mantic-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function setUpTheme() {
  withStorage((storage) => {
    document.documentElement.style.colorScheme = storage.getItem(THEME_KEY) ?? "";
  });
  byId("theme").addEventListener("click", toggleTheme);
  systemIsDark.addEventListener("change", labelThemeButton);
  labelThemeButton();
}

export function toggleTheme() {
  const theme = isDark() ? "light" : "dark";
  document.documentElement.style.colorScheme = theme;
  withStorage((storage) => storage.setItem(THEME_KEY, theme));
  labelThemeButton();
}

function isDark() {
  const chosen = document.documentElement.style.colorScheme;
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

function labelThemeButton() {
  fill(byId("theme"), isDark() ? "Light" : "Dark");
}

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // Where storage is forbidden, a choice lasts until the page is closed.
  }
}
