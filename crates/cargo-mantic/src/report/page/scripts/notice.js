// A line under the header that says why nothing has happened. It lasts until the state changes.

import { byId, element, fill } from "./dom.js";

/** `offer` is a way on, with a `label` and a `click`. */
export function tell(text, offer = null) {
  fill(
    byId("notice"),
    element("span", {}, text),
    offer && element("button", { click: offer.click }, offer.label),
    element("button", { "aria-label": "Dismiss", click: dismissNotice }, "×"),
  );
}

export function dismissNotice() {
  fill(byId("notice"));
}
