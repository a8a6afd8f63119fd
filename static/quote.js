// Copying from a report or a table gives its text with [6][7] markers, and then the real addresses.
// Nothing that is copied leads into the dashboard, which its reader may not be able to open.
import { all, make } from "./dom.js";

const QUOTABLE = "[data-report], #values, .sheet";
const OURS = ".team-only, .flag, .menu, .icon, form, input, [popover], [hidden], [data-filtered]";
const BLOCKS = "p, pre, blockquote, h1, h2, h3, h4, h5, h6, table, ul, ol, dl";
const KEPT = new Set(["href", "dir", "start"]);
const AROUND = ".side, .history, .contents, .actions, .needs-script, .unseen";
const MIN_WORDS = 4;
const DIGITS = { SUP: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", SUB: "₀₁₂₃₄₅₆₇₈₉₊₋" };

/** What is selected, inside the list, table or emphasis that it stands in. */
function selectedPart(range) {
  let part = range.cloneContents();
  for (let node = range.commonAncestorContainer; node.parentElement && !node.matches?.(QUOTABLE); node = node.parentNode) {
    if (node.matches?.("td, th, li")) break;
    if (!node.matches?.("table, thead, tbody, tr, ul, ol, strong, em, del, s, code, pre, .claim, .words")) continue;
    const shell = node.cloneNode(false);
    shell.append(part);
    part = shell;
  }
  part = make("div", {}, part);
  // Items keep their numbers. The lists that were cut short are the first ones, outermost first.
  const cut = all("ol > li").filter((item) => item.contains(range.startContainer) && !item.contains(range.commonAncestorContainer));
  all("ol", part).slice(0, cut.length).forEach((list, at) => (list.start = numberOf(cut[at])));
  return part;
}

const numberOf = (item) => item.parentNode.start + [...item.parentNode.children].indexOf(item);

/** Or else 10⁶ would be pasted as 106. */
function raised(text, tag) {
  const plain = text.replace("−", "-");
  if (/^[\d+-]+$/.test(plain)) return plain.replace(/./g, (sign) => DIGITS[tag]["0123456789+-".indexOf(sign)]);
  return tag === "SUP" && /^\d/.test(text) ? `^${text}` : text;
}

// Indentation is written as \0 until `tidy` has cleared away other space.
const indented = (text, width) => text.replace(/ *\n\s*/g, `\n${"\0".repeat(width)}`);

export function plainText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.parentNode.closest("pre") ? node.nodeValue.replaceAll(" ", "\0") : node.nodeValue.replace(/\s+/g, " ");
  const inner = [...node.childNodes].map(plainText).join("");
  if (node.matches("br")) return "\n";
  if (node.matches("tr")) return `${[...node.cells].map(cellText).join("\t")}\n`;
  if (node.matches("dt")) return `${inner}:${node.nextElementSibling?.querySelector("table") ? "\n" : " "}`;
  if (node.matches("dd")) return `${inner.trim()}\n`;
  if (node.matches("sup, sub")) return raised(inner, node.tagName);
  if (node.matches("del, s") && inner.trim()) return `~~${inner}~~`;
  if (node.matches("li")) {
    const marker = node.parentNode.matches("ol") ? `${numberOf(node)}. ` : "- ";
    return inner.trim() && `${marker}${indented(inner.trim(), marker.length)}\n`;
  }
  return node.matches(BLOCKS) ? `\n\n${inner}\n\n` : inner;
}

function cellText(cell) {
  const text = plainText(cell).replace(/\s+/g, " ").trim();
  return /^[=+@]|^-(?![\d ])/.test(text) ? `'${text}` : text; // A spreadsheet would run it as a formula.
}

const tidy = (text) => text.replace(/ *\n */g, "\n").replace(/\n{3,}/g, "\n\n").trim().replaceAll("\0", " ");
const realAddress = (href) => href.replace(/#?:~:.*/, "");
const sourceAddress = (id) => document.querySelector(`#source-${id} a.address`)?.href;

function wordsOf(claim) {
  const copy = claim.cloneNode(true);
  for (const node of all(".cite, .remark, .sign", copy)) node.remove();
  return [...new Intl.Segmenter([], { granularity: "word" }).segment(copy.textContent)].filter(({ isWordLike }) => isWordLike).length;
}

/** More than a phrase of a claim takes its sources along, even if they are cited further on. */
function addMissingFootnotes(part) {
  const cited = new Set(all(".cite", part).map(({ textContent }) => textContent));
  for (const claim of all(".claim", part).reverse()) {
    const missing = claim.dataset.cites.split(" ").filter((id) => !cited.has(id));
    if (!missing.length || wordsOf(claim) < Math.min(MIN_WORDS, wordsOf(document.getElementById(claim.id)))) continue;
    claim.firstChild.append(" ", ...missing.map((id) => make("a", { className: "cite", href: `#source-${id}` }, id)));
    for (const id of missing) cited.add(id);
  }
}

/** No part of a wrong claim leaves without the team's remark, whole and in brackets. */
function addRemarks(part) {
  for (const struck of all(".claim > del", part).filter(wordsOf)) {
    const claim = struck.parentNode;
    claim.replaceChildren(struck, " (", document.querySelector(`#${claim.id} > .remark`).cloneNode(true), ")");
  }
}

/** Replaces each footnote with a marker, and returns the addresses by their markers' numbers. */
function mark(part) {
  const footnotes = all("a.cite", part).filter((footnote) => footnote.textContent);
  const [numbers, taken] = [new Map(), new Set()];
  let spare = Math.max(0, ...all(".sources .number").map(({ textContent }) => Number(textContent) || 0), ...footnotes.map(({ textContent }) => Number(textContent) || 0));
  for (const footnote of footnotes) {
    const id = footnote.getAttribute("href").match(/^#source-(\w+)/)?.[1];
    const address = realAddress((id ? sourceAddress(id) : footnote.href) ?? "");
    const own = Number(id ?? footnote.textContent);
    // In a table, each row's report numbers its sources from 1.
    const number = (address && numbers.get(address)) || (!(address && taken.has(own)) && own) || ++spare;
    if (address) numbers.set(address, number);
    taken.add(number);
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
  for (const struck of all("del", part)) struck.replaceWith(...struck.childNodes);
  return tidy(plainText(part)).replace(/ +([.,;:])(?= |$)/gm, "$1");
}

document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (selection.isCollapsed || document.activeElement.matches("input, textarea")) return;
  const [range, main] = [selection.getRangeAt(0).cloneRange(), document.querySelector("main")];
  if (!main.contains(range.startContainer)) range.setStart(main, 0);
  if (!main.contains(range.endContainer)) range.setEnd(main, main.childNodes.length);
  if (!all(QUOTABLE).some((node) => selection.getRangeAt(0).intersectsNode(node))) return;
  const part = selectedPart(range);
  for (const node of all(`${OURS}, ${AROUND}`, part)) node.remove();
  addMissingFootnotes(part);
  addRemarks(part);
  const sources = mark(part);
  strip(part);
  const text = [tidy(plainText(part)), sources.map(([address, number]) => `[${number}] ${address}`).join("\n")];
  if (sources.length) part.append(make("p", {}, ...sources.flatMap(([href, number]) => [`[${number}] `, make("a", { href }, href), make("br", {})])));
  event.clipboardData.setData("text/plain", text.filter(Boolean).join("\n\n"));
  event.clipboardData.setData("text/html", part.innerHTML);
  event.preventDefault();
});
