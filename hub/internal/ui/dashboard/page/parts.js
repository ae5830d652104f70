// Redraws the parts of the page, and disturbs neither the focus nor selected text that has not changed.
import { setTabStops } from "./keys.js";

const drawn = new Map();

export const part = (id) => document.getElementById(id);

export const linkTo = (hash, within) => [...within.querySelectorAll("a")].find((link) => link.hash === hash);

function update(parent, children) {
  const old = [...parent.children];
  for (const extra of old.slice(children.length)) extra.remove();
  children.forEach((child, i) => {
    if (!old[i]) parent.append(child);
    else if (!old[i].isEqualNode(child)) old[i].replaceWith(child);
  });
}

// A redraw scrolls after the keyboard's focus, unless the user has scrolled away from it.
function isFocusInSight(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return element.matches(":focus-visible") && element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
}

// render turns the data into a list of elements, in which anything false is left out.
export function fill(id, render, ...data) {
  const key = JSON.stringify([render.name, data]);
  if (drawn.get(id) === key) return;
  const parent = part(id);
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const isFollowed = focused && isFocusInSight(focused);
  update(parent, render(...data).flat(2).filter(Boolean));
  drawn.set(id, key);
  if (focused && !focused.isConnected) (linkTo(focused.hash, parent) ?? parent).focus({ preventScroll: !isFollowed });
  setTabStops(parent);
}

const nothing = () => [];

export const empty = (...ids) => ids.forEach((id) => fill(id, nothing));
