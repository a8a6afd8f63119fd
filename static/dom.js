export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Puts a floating box under a rectangle of the screen or, where there is no room, over it. */
export function placeAt(box, { left, top, bottom }) {
  const fitsBelow = bottom + box.offsetHeight + 12 < innerHeight || top < box.offsetHeight + 6;
  const room = document.documentElement.clientWidth - box.offsetWidth - 8;
  box.style.left = `${scrollX + Math.max(8, Math.min(left, room))}px`;
  box.style.top = `${scrollY + (fitsBelow ? bottom + 6 : top - box.offsetHeight - 6)}px`;
}
