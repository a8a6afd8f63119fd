// Sorting a table of records. Values that were not found stay last in either direction.

const collator = new Intl.Collator(undefined, { numeric: true });

function keyOf(cell) {
  const value = cell.querySelector(".value:not([data-grounding=missing], [data-grounding=withheld])");
  if (!value) return null;
  const text = value.querySelector(".text").textContent;
  return { text, number: /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN };
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest(".sort")?.closest("th");
  if (!heading) return;
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => [keyOf(row.cells[heading.cellIndex]), row]);
  // Numbers too long for a float come out equal, and the collator then reads every digit.
  keyed.sort(([a], [b]) => (a && b ? sign * (a.number - b.number || collator.compare(a.text, b.text)) : !a - !b));
  body.append(...keyed.map(([, row]) => row));
  body.dataset.sorted = "";
});
