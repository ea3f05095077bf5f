"use strict";
const byId = (id) => document.getElementById(id);

// The file outlives the certificate, so the reader's clock decides.
const expired = byId("expired");
if (expired) expired.hidden = new Date().toISOString().slice(0, 10) < expired.dataset.expires;

for (const link of document.querySelectorAll('a[href^="#judge-"]')) {
  link.addEventListener("click", () => { byId(link.hash.slice(1)).open = true; });
}

if (byId("filters")) {
  const FIRST_PAGE = 15, PAGE = 50;
  const items = [...document.querySelectorAll(".item")].map((node) => ({
    node,
    text: node.textContent.toLowerCase(),
    verdicts: [...node.querySelectorAll("[data-judge]")],
  }));
  const show = (most) => {
    const judge = byId("by-judge").value, kind = byId("by-kind").value;
    const words = byId("by-text").value.trim().toLowerCase();
    let found = 0;
    for (const { node, text, verdicts } of items) {
      for (const verdict of verdicts) {
        const { judge: its, kinds } = verdict.dataset;
        verdict.hidden = (judge !== "" && its !== judge) || !kinds.includes(kind);
      }
      const matches = text.includes(words) && verdicts.some((verdict) => !verdict.hidden);
      node.hidden = !matches || ++found > most;
    }
    const showing = byId("showing");
    showing.textContent = showing.dataset.words
      .replace("{shown}", Math.min(most, found)).replace("{found}", found);
    byId("more").hidden = found <= most;
    byId("more").onclick = () => show(most + PAGE);
  };
  byId("filters").addEventListener("input", () => show(FIRST_PAGE));
  byId("filters").hidden = byId("paging").hidden = false;
  show(FIRST_PAGE);
}
