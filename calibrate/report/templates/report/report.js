"use strict";
const byId = (id) => document.getElementById(id);

// The file outlives the certificate, so the reader's clock decides.
const expired = byId("expired");
if (expired) expired.hidden = new Date().toISOString().slice(0, 10) < expired.dataset.expires;

for (const link of document.querySelectorAll('a[href^="#judge-"]')) {
  link.addEventListener("click", () => { byId(link.hash.slice(1)).open = true; });
}
