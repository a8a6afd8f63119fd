// Keeps a schedule's estimates in step with what checking its sources may cost.
import "./forms.js"; // It restores a draft first.

const form = document.querySelector("form[data-runs]");
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", roundingMode: "halfEven" });

function estimate() {
  const { runs, research, ownChecks } = form.dataset;
  const { check_sources: tick, check_budget: amount } = form.elements;
  const typed = Number(amount.value.replace("$", ""));
  const budget = tick.checked && typed > 0 && Number.isFinite(typed) ? typed : 0;
  const price = Number(research) + (runs * budget || Number(ownChecks));
  for (const place of document.querySelectorAll("[data-times]")) {
    place.textContent = place.textContent.replace(/\$[\d,.]+/, () => dollars.format(price * place.dataset.times));
  }
}

form.addEventListener("input", estimate);
estimate();
