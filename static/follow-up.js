// Asking on from a report: about a selected passage, and with a view of what will be sent.
import { all, make, placeAt } from "./dom.js";
import { request } from "./feedback.js";
import { wordsIn } from "./quote.js";
import { selectValue } from "./selection.js";

const byId = (id) => document.getElementById(id);
let latest, timer;

async function preview() {
  if (!byId("to-be-sent")?.open) return;
  const body = new URLSearchParams(new FormData(byId("follow-up")));
  body.set("action", "check");
  const reply = (latest = request(byId("follow-up").getAttribute("action"), body).then((reply) => reply.text()));
  const html = await reply.catch(({ message }) => make("p", { className: "errors" }, message).outerHTML);
  const shown = byId("to-be-sent").lastElementChild;
  if (reply === latest && shown.html !== html) shown.innerHTML = shown.html = html;
}

function showPassage() {
  const passage = byId("follow-up")?.passage.value;
  if (passage === undefined) return;
  byId("quoted").hidden = !passage;
  byId("quoted").firstElementChild.textContent = passage;
}

function askAbout(passage, claims) {
  const form = byId("follow-up");
  form.passage.value = passage;
  form.claims.value = claims.map(({ dataset }) => dataset.claim).join(" ");
  showPassage();
  form.query.focus({ preventScroll: true });
  form.query.scrollIntoView({ block: "center" });
  form.query.dispatchEvent(new Event("input", { bubbles: true }));
}

const claimsIn = (range) => all("[data-claim]").filter((claim) => range.intersectsNode(claim));
const button = (label, act) => make("button", { type: "button", className: "small quiet", onclick: () => act(getSelection().getRangeAt(0)) }, label);
const ask = button("Ask about this", (range) => askAbout(wordsIn(range), claimsIn(range)));
const review = button("Review", (range) => (selectValue(claimsIn(range)[0]), getSelection().collapseToStart()));
const menu = make("div", { className: "selection-menu", hidden: true, onpointerdown: (event) => event.preventDefault() }, ask, review);
document.querySelector("main").append(menu);

function offer() {
  const selection = getSelection();
  const range = !selection.isCollapsed && selection.getRangeAt(0);
  menu.hidden = !(range && byId("follow-up") && byId("report")?.contains(range.startContainer) && wordsIn(range));
  if (menu.hidden) return;
  review.hidden = !claimsIn(range).length;
  placeAt(menu, [...range.getClientRects()].findLast(({ width }) => width) ?? range.getBoundingClientRect());
}

function soon(act) {
  clearTimeout(timer);
  timer = setTimeout(act, 200);
}

document.addEventListener("selectionchange", () => {
  menu.hidden = true;
  if (!getSelection().isCollapsed) soon(offer);
});
document.addEventListener("input", ({ target }) => target.form?.id === "follow-up" && soon(preview));
document.addEventListener("toggle", ({ target }) => target.id === "to-be-sent" && preview(), true);
document.addEventListener("updated", preview);
document.addEventListener("click", (event) => {
  if (event.target.closest("#quoted button")) askAbout("", []);
  if (event.target.closest("#ask-about")) {
    const range = new Range();
    range.selectNode(document.querySelector(".claim[data-lit]"));
    askAbout(wordsIn(range), [document.querySelector(".claim[data-lit]")]);
    document.querySelector("#inspector [aria-label=Close]").click();
  }
  if (!event.target.closest("#to-follow-up")) return;
  event.preventDefault();
  byId("query").focus();
});
showPassage(); // A draft may have brought one back.
