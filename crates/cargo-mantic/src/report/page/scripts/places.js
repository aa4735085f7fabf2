// Where the reader was in each list and file, so that coming back to it shows the same place.

import { byId } from "./dom.js";

const PLACE_KEY = "mantic-place";

/** By the name of a list or file: how far it was scrolled, and the id of what had the focus. */
const places = new Map();
let shownName = null;

export function setUpPlaces() {
  history.scrollRestoration = "manual";
  try {
    // Only the last place outlasts a reload, or a visit to another page.
    const stored = JSON.parse(sessionStorage.getItem(PLACE_KEY));
    if (stored?.address === location.href) {
      places.set(stored.name, stored);
    }
    addEventListener("pagehide", () => {
      const place = { address: location.href, name: shownName, scroll: scrollY };
      sessionStorage.setItem(PLACE_KEY, JSON.stringify(place));
    });
  } catch {
    // Where storage is forbidden, a reload starts at the top.
  }
}

/** Calls `draw`, which shows the list or file called `name`, and then goes to its place. */
export function keepingPlace(name, draw) {
  const main = byId("main");
  const focused = document.activeElement;
  places.set(shownName, { scroll: scrollY, focus: main.contains(focused) ? focused.id : "" });
  draw();
  const place = places.get(name);
  scrollTo(0, place?.scroll ?? 0);
  // The link or button that led here may be gone, or hidden.
  const hasLostFocus = !focused.checkVisibility() || focused === document.body;
  if (shownName !== null && (hasLostFocus || focused === main)) {
    ((place?.focus && byId(place.focus)) || main).focus({ preventScroll: true });
  }
  shownName = name;
}
