// What is cut off, or broken within a word, on the page as it is now.
() => {
  const faults = [], width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  for (const box of document.querySelectorAll(".scroll")) {
    if (box.scrollWidth > box.clientWidth + 1) faults.push(`scrolls: ${box.innerText.slice(0, 40)}`);
  }
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    // A folded item shows only the start of its text, on purpose.
    if (!node.parentElement.checkVisibility() || node.parentElement.closest(".gist")) continue;
    const edge = node.parentElement.closest("svg, td, th, main").getBoundingClientRect();
    // A fingerprint is no word.
    for (const word of node.data.matchAll(/\b(?![0-9a-f]{16})\w+|[一-鿿]/g)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const lines = [...range.getClientRects()].filter((line) => line.width);
      if (new Set(lines.map((line) => Math.round(line.top))).size > 1) faults.push(`broken: ${word[0]}`);
      if (lines.some((line) => line.left < edge.left - 1 || line.right > edge.right + 1)) {
        faults.push(`cut off: ${word[0]} in ${node.data.slice(0, 40)}`);
      }
    }
  }
  return [...new Set(faults)];
}
