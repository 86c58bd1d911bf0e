"use strict";

const evidence = document.getElementById("evidence");

function showEvidence(event) {
  const chosen = event.target.closest("[data-traces]");
  if (!chosen || (event.type === "keydown" && event.key !== "Enter")) return;
  document.querySelector(".chosen")?.classList.remove("chosen");
  chosen.classList.add("chosen");
  const numbers = new Set(chosen.dataset.traces.split(" "));
  evidence.replaceChildren(...[...numbers].map((n) => document.getElementById(`trace-${n}`).content.cloneNode(true)));
  evidence.scrollTop = 0;
}
document.addEventListener("click", showEvidence);
document.addEventListener("keydown", showEvidence);

const search = document.getElementById("search");
const rows = [...document.querySelectorAll("#kept_out tbody tr")];
const folded = (text) => text.normalize("NFKC").toLowerCase();

function filterRows() {
  const words = folded(search.value).split(/\s+/);
  for (const row of rows) row.hidden = !words.every((word) => folded(row.textContent).includes(word));
  document.getElementById("shown").value = rows.filter((row) => !row.hidden).length;
}
search.addEventListener("input", filterRows);
for (const button of document.querySelectorAll("[data-rule]")) {
  button.addEventListener("click", () => {
    const wanted = `[${button.dataset.rule}]`;
    search.value = search.value === wanted ? "" : wanted;
    filterRows();
  });
}
