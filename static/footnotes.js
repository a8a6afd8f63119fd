// Hover or focus on a footnote shows its source.

const card = Object.assign(document.createElement("div"), { id: "footnote-card", className: "footnote-card", role: "tooltip", hidden: true });
document.querySelector("main").append(card);
let shownFor, timer;

function hide() {
  card.hidden = true;
  shownFor?.removeAttribute("aria-describedby");
}

function show(footnote) {
  hide();
  card.replaceChildren(document.querySelector(`${footnote.hash} .address`).cloneNode(true));
  card.hidden = false;
  (shownFor = footnote).setAttribute("aria-describedby", card.id);
  const box = footnote.getBoundingClientRect();
  const fitsBelow = box.bottom + card.offsetHeight + 12 < innerHeight;
  const room = document.documentElement.clientWidth - card.offsetWidth - 8;
  card.style.left = `${scrollX + Math.max(8, Math.min(box.left - 24, room))}px`;
  card.style.top = `${scrollY + (fitsBelow ? box.bottom + 6 : box.top - card.offsetHeight - 6)}px`;
}

for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    clearTimeout(timer);
    const footnote = target.closest("[data-report] .cite");
    if (footnote) show(footnote);
    // A moment's grace lets the pointer cross to the card.
    else if (!card.contains(target)) timer = setTimeout(hide, 200);
  });
}
document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
for (const type of ["hashchange", "resize"]) addEventListener(type, hide);
