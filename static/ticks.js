// Ticking many items of a list: all at once, or a range with Shift.
import { all } from "./dom.js";

let last;

document.addEventListener("click", ({ target, shiftKey }) => {
  if (!target.matches("input.tick, [data-tick]")) return;
  const ticks = all("input.tick");
  if (target.dataset.tick) for (const tick of ticks) tick.checked = target.dataset.tick === "all";
  else if (shiftKey && ticks.includes(last)) {
    const ends = [last, target].map((tick) => ticks.indexOf(tick));
    for (const tick of ticks.slice(Math.min(...ends), Math.max(...ends) + 1)) tick.checked = target.checked;
  }
  last = target;
  document.getElementById("tick-count").textContent = `${ticks.filter(({ checked }) => checked).length} selected`;
});
