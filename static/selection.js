// A selected value or claim lights up its sources; a selected source, its values and claims.
import { all, make } from "./dom.js";

export const SELECTABLE = ".value[id], .claim";
const GROUNDING = {
  cited: "Seltz cites:",
  uncited: "Seltz gave no source for this value. Check it before you use it.",
  missing: "Seltz did not find this, and left it empty.",
  corrected: "This is the team’s correction of Seltz’s value.",
  withheld: "The team found Seltz’s value to be wrong.",
};

function clear() {
  for (const node of all("[data-lit]")) node.removeAttribute("data-lit");
  document.getElementById("inspector")?.toggleAttribute("hidden", true);
}

function light(nodes) {
  for (const node of nodes) node.dataset.lit = "";
}

/** A footnote in a table's column of sources goes with the first claim of its row that it stands for. */
export const claimOf = (footnote) => footnote.closest(".claim") ?? footnote.closest("tr")?.querySelector(`.claim[data-cites~="${footnote.textContent}"]`);

/** Where its evidence is, and where its reviews go. */
export function addressOf(value) {
  if (!value.matches(".claim")) return value.querySelector(".text").href.split("#")[0];
  return `${value.closest("[data-report]").dataset.panel}${value.dataset.claim}/`;
}

export function focusOn(value) {
  if (value.matches(".claim")) value.tabIndex = -1;
  (value.querySelector(".text") ?? value).focus({ preventScroll: true });
}

/** Into view, and clear of a panel that lies over the page. */
export function reveal(value) {
  const target = value.closest(".sheet td") ?? value;
  target.scrollIntoView({ block: "nearest", inline: "nearest" });
  const [box, panel] = [target, document.getElementById("inspector")].map((node) => node.getBoundingClientRect());
  const isCovered = box.right > panel.left && box.left < panel.right && box.bottom > panel.top - 12;
  if (isCovered && value.matches(".claim")) scrollBy(0, box.bottom - panel.top + 12);
}

/** Keeps the entry's state, which a form's draft depends on. */
export const setAddress = (hash) => history.replaceState(history.state, "", location.pathname + location.search + hash);

function selectSource(source) {
  clear();
  const claims = `.claim[data-cites~="${source.id.replace("source-", "")}"]`;
  light([source, ...all(`[data-report] a[href="#${source.id}"], .value:has([data-source="${source.id}"]), ${claims}`)]);
}

function labelOf(value) {
  if (value.matches(".claim")) return `Claim ${value.dataset.claim}`;
  const cell = value.closest("td[data-column]");
  const name = cell?.parentNode.querySelector(".text").textContent.slice(0, 60);
  return cell?.cellIndex ? `${name} › ${cell.dataset.column}` : (value.dataset.label ?? cell.dataset.column);
}

/** Lights the value and its sources, describes it in the inspector, and returns the sources. */
function describe(value) {
  for (const node of all("[data-lit]")) node.removeAttribute("data-lit");
  const cites = all("[data-source]", value);
  const ids = value.dataset.cites?.split(" ").map((id) => `source-${id}`) ?? cites.map((cite) => cite.dataset.source);
  const sources = ids.map((id) => document.getElementById(id));
  light([value, ...sources]);
  const addresses = sources.map((source, index) => {
    const address = source.querySelector(".address").cloneNode(true);
    if (address.href && cites[index]) address.href = cites[index].href;
    return address;
  });
  const copy = make("button", { type: "button", className: "small quiet" }, "Copy link");
  copy.dataset.copy = `#${value.id}`;
  const close = make("button", { type: "button", className: "small quiet", ariaLabel: "Close", onclick: deselect }, "×");
  const isClaim = value.matches(".claim");
  const ask = isClaim && document.getElementById("follow-up") ? [make("button", { type: "button", id: "ask-about", className: "small quiet" }, "Ask about this")] : [];
  const text = value.querySelector(".text");
  const about = isClaim ? [] : [
    make("strong", {}, ...(value.matches(".number") ? text.cloneNode(true).childNodes : [text.textContent.slice(0, 160)])),
    make("p", { className: "muted" }, GROUNDING[value.dataset.grounding] ?? ""),
  ];
  const parts = make("div", {}, make("header", {}, make("span", {}, labelOf(value)), ...ask, copy, close), ...about, ...addresses);
  const shown = document.getElementById("selected");
  if (shown.innerHTML !== parts.innerHTML) shown.replaceChildren(...parts.childNodes);
  return sources;
}

export const selected = () => document.querySelector("#inspector:not([hidden])") && document.querySelector(":is(.value, .claim)[data-lit]");

export function selectValue(value) {
  clear();
  const sources = describe(value);
  document.getElementById("inspector").hidden = false;
  // Only the list of sources scrolls: the page stays where the reader is.
  if (sources.length) document.getElementById("sources").scrollTo({ top: sources[0].offsetTop });
  value.dispatchEvent(new Event("selected", { bubbles: true }));
}

function deselect() {
  if (document.activeElement.closest("#inspector")) focusOn(selected());
  clear();
  setAddress("");
  document.dispatchEvent(new Event("released"));
}

function follow(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.matches(".value, [data-panel] .claim")) selectValue(target);
  else if (target?.matches(".sources li")) selectSource(target);
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const inPlace = target.closest(".value[id] > .text, .sources .number, [data-light]");
  const link = target.closest("a");
  // A checked claim opens from its footnotes, and a marked one from its words too.
  const claim = link?.matches('[data-report] .cite[href^="#"]') ? claimOf(link) : !link && getSelection().isCollapsed && target.closest(selected() ? ".claim" : ".claim[data-open]");
  if (inPlace) {
    event.preventDefault();
    const hash = `#${inPlace.dataset.light ?? inPlace.closest(".value[id], .sources li").id}`;
    setAddress(hash);
    follow(hash);
    if (inPlace.dataset.light) document.querySelector(".value[data-lit]").scrollIntoView({ block: "nearest" });
  } else if (claim && (claim.dataset.evidence || !link)) {
    event.preventDefault();
    setAddress(`#${claim.id}`);
    follow(`#${claim.id}`);
    reveal(claim);
  } else if (link?.matches('[data-report] .cite[href^="#"]')) follow(link.hash);
  else if (!link && target.closest(".sources li")) selectSource(target.closest(".sources li"));
  else if (!link && target.matches(".value[id]")) selectValue(target);
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && document.querySelector("[data-lit]") && deselect());
document.addEventListener("updated", () => selected() && describe(selected()));
addEventListener("hashchange", () => follow(location.hash));
follow(location.hash);
