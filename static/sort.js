// Sorting and filtering a run's first list of records, kept in the address as on a table's page.

const collator = new Intl.Collator(undefined, { numeric: true });
const params = new URLSearchParams(location.search);
let first;
const COMPARISONS = { ">": [1], ">=": [0, 1], "<": [-1], "<=": [-1, 0], "=": [0] };

function remember(name, value) {
  value ? params.set(name, value) : params.delete(name);
  history.replaceState(null, "", `${location.pathname}${params.size ? `?${params}` : ""}${location.hash}`);
}

const keyFor = (text) => ({ text, number: /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN });

function keyOf(cell) {
  const texts = cell.querySelectorAll(".value:not([data-grounding=missing], [data-grounding=withheld]) .text");
  return texts.length ? keyFor([...texts].map(({ textContent }) => textContent).join("; ")) : null;
}

// Numbers too long for a float come out equal, and the collator then reads every digit.
const compare = (a, b) => a.number - b.number || collator.compare(a.text, b.text);

/** Values that were not found stay last in either direction. */
function sort(heading, sign) {
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => [keyOf(row.cells[heading.cellIndex]), row]);
  keyed.sort(([a], [b]) => (a && b ? sign * compare(a, b) : !a - !b));
  body.append(...keyed.map(([, row]) => row));
  body.dataset.sorted = "";
}

function matches(key, filter) {
  const [, sign, rest] = filter.match(/^\s*([<>]=?|=|)\s*(.*)/);
  if (!sign) return key?.text.toLowerCase().includes(rest.toLowerCase());
  return key && COMPARISONS[sign].includes(Math.sign(compare(key, keyFor(rest.replace(/(?<=\d),(?=\d{3})/g, "")))));
}

function filter() {
  const filters = [...params].filter(([name]) => /^c\d+$/.test(name));
  for (const row of first.tBodies[0].rows) {
    const fails = ([name, text]) => row.cells[name.slice(1) - 1] && !matches(keyOf(row.cells[name.slice(1) - 1]), text);
    row.toggleAttribute("data-filtered", filters.some(fails));
  }
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest(".sort")?.closest("th");
  if (!heading) return;
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  sort(heading, sign);
  if (heading.closest("table") === first) remember("sort", sign * (heading.cellIndex + 1));
});

for (const box of document.querySelectorAll("#only-weak, #only-open")) box.checked = params.has(box.id);
document.addEventListener("change", ({ target }) => target.matches("#only-weak, #only-open") && remember(target.id, target.checked && "1"));

/** The list may arrive while the page is open. */
function prepare() {
  if (first || !(first = document.querySelector("#values .sheet > table"))) return;
  const headings = [...first.tHead.rows[0].cells];
  const [column, text] = document.getElementById("grid-filter")?.children ?? [];
  column?.append(...headings.map(({ textContent }, at) => new Option(textContent, `c${at + 1}`, false, params.has(`c${at + 1}`))));
  if (text) text.value = params.get(column.value) ?? "";
  document.getElementById("grid-filter")?.addEventListener("input", () => {
    for (const { value } of column.options) remember(value, value === column.value && text.value.trim());
    filter();
  });
  const sorted = Number(params.get("sort"));
  if (headings[Math.abs(sorted) - 1]) sort(headings[Math.abs(sorted) - 1], Math.sign(sorted));
  filter();
}
prepare();
document.addEventListener("updated", prepare);
