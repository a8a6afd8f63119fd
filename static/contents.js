// The contents show which section is being read.
import { all } from "./dom.js";

function markCurrent() {
  const links = all("#contents a");
  const current = links.findLast((link) => document.querySelector(link.hash).getBoundingClientRect().top < innerHeight / 3);
  for (const link of links) link.ariaCurrent = link === current ? "location" : null;
}

addEventListener("scroll", markCurrent, { passive: true });
document.addEventListener("updated", markCurrent);
