// Hover or focus on a footnote shows its source and, once that is checked, the passage most like the claim.
import { make, placeAt } from "./dom.js";
import { request } from "./feedback.js";
import { addressOf, claimOf } from "./selection.js";

const card = make("div", { id: "footnote-card", className: "footnote-card", role: "tooltip", hidden: true });
document.querySelector("main").append(card);
const panels = new Map();
let shownFor, timer;

function hide() {
  card.hidden = true;
  shownFor?.removeAttribute("aria-describedby");
  shownFor = undefined;
}

async function passageFor(footnote, claim) {
  const address = addressOf(claim);
  if (!panels.has(address)) panels.set(address, request(address).then((reply) => reply.text()));
  const panel = make("div", { innerHTML: await panels.get(address).catch(() => (panels.delete(address), "")) });
  const passage = panel.querySelector(`[data-cited~="${footnote.textContent}"]`);
  if (passage) return [...passage.children];
  const isUnread = !document.querySelector(`${footnote.hash} [data-stored]`);
  const why = !panel.children.length ? "The passage could not be loaded." : isUnread ? "This page could not be read." : "No passage on this page resembles the claim.";
  return [make("p", { className: "muted" }, why)];
}

async function show(footnote) {
  if (footnote === shownFor) return;
  hide();
  (shownFor = footnote).setAttribute("aria-describedby", card.id);
  card.replaceChildren(document.querySelector(`${footnote.hash} .address`).cloneNode(true));
  card.hidden = false;
  placeAt(card, footnote.getBoundingClientRect());
  const claim = claimOf(footnote);
  if (!claim?.dataset.evidence) return;
  const parts = await passageFor(footnote, claim);
  if (shownFor !== footnote) return;
  card.append(...parts);
  placeAt(card, footnote.getBoundingClientRect());
}

for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    clearTimeout(timer);
    const footnote = target.closest('[data-report] .cite[href^="#"]');
    if (footnote) show(footnote);
    // A moment's grace lets the pointer cross to the card.
    else if (!card.contains(target)) timer = setTimeout(hide, 200);
  });
}
document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
document.addEventListener("selected", hide);
document.addEventListener("updated", () => panels.clear());
for (const type of ["hashchange", "resize"]) addEventListener(type, hide);
