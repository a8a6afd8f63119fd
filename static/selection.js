// A selected value lights up its sources; a selected source, its values and its sentences.

const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" });
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, properties, ...children) => {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
};
const GROUNDING = {
  cited: "Seltz cites:",
  uncited: "Seltz gave no source for this value. Check it before you use it.",
  missing: "Seltz did not find this, and left it empty.",
  corrected: "This is the team’s correction of Seltz’s value.",
  withheld: "The team found Seltz’s value to be wrong.",
};

function clear() {
  for (const node of all("[data-lit]")) node.removeAttribute("data-lit");
  CSS.highlights?.delete("cited");
  document.getElementById("inspector")?.toggleAttribute("hidden", true);
}

function light(nodes) {
  for (const node of nodes) node.dataset.lit = "";
}

/** The sentence that a footnote stands in, or follows. */
function sentenceOf(footnote) {
  const walker = document.createTreeWalker(footnote.closest("p, li, td, th, h2, h3, h4, h5, h6"), NodeFilter.SHOW_TEXT);
  const pieces = [];
  let text = "";
  let before = 0;
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (footnote.contains(node)) before = text.trimEnd().length;
    if (node.parentNode.matches(".cite")) continue;
    pieces.push({ node, start: text.length });
    text += node.nodeValue.replaceAll("\n", " ");
  }
  const sentence = sentences.segment(text).containing(Math.max(0, before - 1));
  const range = new Range();
  if (!sentence) return range;
  const place = (offset) => {
    const { node, start } = pieces.findLast((piece) => piece.start <= offset);
    return [node, offset - start];
  };
  range.setStart(...place(sentence.index));
  range.setEnd(...place(sentence.index + sentence.segment.trimEnd().length));
  return range;
}

function selectSource(source) {
  clear();
  const footnotes = all(`[data-report] a[href="#${source.id}"]`);
  light([source, ...footnotes, ...all(`.value:has([data-source="${source.id}"])`)]);
  CSS.highlights?.set("cited", new Highlight(...footnotes.map(sentenceOf)));
}

function labelOf(value) {
  const cell = value.closest("td[data-column]");
  const name = cell?.parentNode.querySelector(".text").textContent.slice(0, 60);
  return cell?.cellIndex ? `${name} › ${cell.dataset.column}` : (value.dataset.label ?? cell.dataset.column);
}

/** Lights the value and its sources, describes it in the inspector, and returns the sources. */
function describe(value) {
  for (const node of all("[data-lit]")) node.removeAttribute("data-lit");
  const cites = all("[data-source]", value);
  const sources = cites.map((cite) => document.getElementById(cite.dataset.source));
  light([value, ...sources]);
  const addresses = sources.map((source, index) => {
    const address = source.querySelector(".address").cloneNode(true);
    if (address.href) address.href = cites[index].href;
    return address;
  });
  const copy = make("button", { type: "button", className: "small quiet" }, "Copy link");
  copy.dataset.copy = `#${value.id}`;
  const close = make("button", { type: "button", className: "small quiet", ariaLabel: "Close", onclick: deselect }, "×");
  const parts = make("div", {},
    make("header", {}, make("span", {}, labelOf(value)), copy, close),
    make("strong", {}, value.querySelector(".text").textContent.slice(0, 160)),
    make("p", { className: "muted" }, GROUNDING[value.dataset.grounding] ?? ""),
    ...addresses,
  );
  const shown = document.getElementById("selected");
  if (shown.innerHTML !== parts.innerHTML) shown.replaceChildren(...parts.childNodes);
  return sources;
}

export const selected = () => document.querySelector("#inspector:not([hidden])") && document.querySelector(".value[data-lit]");

export function selectValue(value) {
  clear();
  const sources = describe(value);
  document.getElementById("inspector").hidden = false;
  // Only the list of sources scrolls: the page stays where the reader is.
  if (sources.length) document.getElementById("sources").scrollTo({ top: sources[0].offsetTop });
  value.dispatchEvent(new Event("selected", { bubbles: true }));
}

function deselect() {
  if (document.activeElement.closest("#inspector")) document.querySelector(".value[data-lit] .text")?.focus();
  clear();
  history.replaceState(null, "", location.pathname + location.search);
  document.dispatchEvent(new Event("released"));
}

function follow(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.matches(".value")) selectValue(target);
  else if (target?.matches(".sources li")) selectSource(target);
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const inPlace = target.closest(".value[id] > .text, .sources .number, [data-light]");
  const link = target.closest("a");
  if (inPlace) {
    event.preventDefault();
    const hash = `#${inPlace.dataset.light ?? inPlace.closest(".value[id], .sources li").id}`;
    history.replaceState(null, "", hash);
    follow(hash);
    if (inPlace.dataset.light) document.querySelector(".value[data-lit]").scrollIntoView({ block: "nearest" });
  } else if (link?.matches("[data-report] .cite")) follow(link.hash);
  else if (!link && target.closest(".sources li")) selectSource(target.closest(".sources li"));
  else if (!link && target.matches(".value[id]")) selectValue(target);
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && document.querySelector("[data-lit]") && deselect());
document.addEventListener("updated", () => selected() && describe(selected()));
addEventListener("hashchange", () => follow(location.hash));
follow(location.hash);
