// Copying from a report or a table gives its text with [6][7] markers, and then the real addresses.
// Nothing that is copied leads into the dashboard, which its reader may not be able to open.
import { all, make } from "./dom.js";

const QUOTABLE = "[data-report], #values, .sheet";
const OURS = ".team-only, .flag, .menu, .icon, form, input, [hidden], [data-filtered]";
const BLOCKS = "p, pre, blockquote, h1, h2, h3, h4, h5, h6, table, ul, ol, dl";
const KEPT = new Set(["href", "dir", "start"]);

/** What is selected, inside the list, table or emphasis that it stands in. */
function selectedPart(range) {
  let part = range.cloneContents();
  for (let node = range.commonAncestorContainer; node.parentElement && !node.matches?.(QUOTABLE); node = node.parentNode) {
    if (node.matches?.("td, th, li")) break;
    if (!node.matches?.("table, thead, tbody, tr, ul, ol, strong, em, del, s, code, pre, .claim")) continue;
    const shell = node.cloneNode(false);
    shell.append(part);
    part = shell;
  }
  return make("div", {}, part);
}

export function plainText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.parentNode.closest("pre") ? node.nodeValue : node.nodeValue.replace(/\s+/g, " ");
  const inner = [...node.childNodes].map(plainText).join("");
  if (node.matches("br")) return "\n";
  if (node.matches("tr")) return `${[...node.cells].map(cellText).join("\t")}\n`;
  if (node.matches("dt")) return `${inner}: `;
  if (node.matches("dd")) return `${inner.trim()}\n`;
  if (node.matches("li")) return `${node.parentNode.matches("ol") ? `${node.parentNode.start + [...node.parentNode.children].indexOf(node)}.` : "-"} ${inner.trim()}\n`;
  return node.matches(BLOCKS) ? `\n\n${inner}\n\n` : inner;
}

function cellText(cell) {
  const text = plainText(cell).replace(/\s+/g, " ").trim();
  return /^[=+@]|^-(?![\d ])/.test(text) ? `'${text}` : text; // A spreadsheet would run it as a formula.
}

const tidy = (text) => text.replace(/ *\n */g, "\n").replace(/\n{3,}/g, "\n\n").trim();
const realAddress = (href) => href.replace(/#?:~:.*/, "");
const sourceAddress = (id) => document.querySelector(`#source-${id} a.address`)?.href;

/** A claim that is copied whole takes its sources along, even if they are cited further on. */
function addMissingFootnotes(part) {
  const last = all(".claim", part).at(-1);
  const words = (claim) => plainText(claim.querySelector(".words, del") ?? claim).trim();
  if (!last || last.querySelector(".cite")) return;
  const whole = document.getElementById(last.id).cloneNode(true);
  for (const footnote of all(".cite", whole)) footnote.remove();
  if (words(last).replace(/\W+$/, "") !== words(whole).replace(/\W+$/, "")) return;
  last.append(" ", ...last.dataset.cites.split(" ").map((id) => make("a", { className: "cite", href: `#source-${id}` }, id)));
}

/** Replaces each footnote with a marker, and returns the addresses by their markers' numbers. */
function mark(part) {
  const footnotes = all("a.cite", part).filter((footnote) => footnote.textContent);
  const numbers = new Map();
  let spare = Math.max(0, ...all(".sources .number").map(({ textContent }) => Number(textContent) || 0), ...footnotes.map(({ textContent }) => Number(textContent) || 0));
  for (const footnote of footnotes) {
    const id = footnote.getAttribute("href").match(/^#source-(\w+)/)?.[1];
    const address = realAddress((id ? sourceAddress(id) : footnote.href) ?? "");
    const number = (address && numbers.get(address)) || Number(id ?? footnote.textContent) || ++spare;
    if (address) numbers.set(address, number);
    const space = footnote.closest(".value") && !footnote.previousElementSibling?.matches("[data-marker]") ? " " : "";
    const marker = make(address ? "a" : "span", address ? { href: address } : {}, `[${number}]`);
    marker.dataset.marker = "";
    footnote.replaceWith(space, marker);
  }
  return [...numbers].sort(([, a], [, b]) => a - b);
}

function strip(part) {
  for (const node of all("*", part)) {
    const isInternal = node.matches("a:not([data-marker])") && (node.matches(".text") || node.origin === location.origin);
    if (isInternal || node.matches("button")) node.replaceWith(...node.childNodes);
    for (const name of node.getAttributeNames()) if (!KEPT.has(name)) node.removeAttribute(name);
  }
}

/** The selection's words alone, as they are quoted in a follow-up. */
export function wordsIn(range) {
  const part = selectedPart(range);
  for (const node of all(`${OURS}, .cite, .remark`, part)) node.remove();
  return tidy(plainText(part)).replace(/ +([.,;:])(?= |$)/gm, "$1");
}

document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (selection.isCollapsed || document.activeElement.matches("input, textarea")) return;
  const range = selection.getRangeAt(0);
  if (!all(QUOTABLE).some((node) => range.intersectsNode(node))) return;
  const part = selectedPart(range);
  for (const node of all(`${OURS}, .side, .history, .contents, .actions`, part)) node.remove();
  addMissingFootnotes(part);
  const sources = mark(part);
  strip(part);
  const text = [tidy(plainText(part)), sources.map(([address, number]) => `[${number}] ${address}`).join("\n")];
  if (sources.length) part.append(make("p", {}, ...sources.flatMap(([href, number]) => [`[${number}] `, make("a", { href }, href), make("br", {})])));
  event.clipboardData.setData("text/plain", text.filter(Boolean).join("\n\n"));
  event.clipboardData.setData("text/html", part.innerHTML);
  event.preventDefault();
});
