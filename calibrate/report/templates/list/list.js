// Filters, search and paging for each list that list/macros.html made.
document.querySelectorAll(".list").forEach((list, number) => {
  "use strict";
  const FIRST_PAGE = 15, PAGE = 50, KEY = `calibrate-list-${number}`;
  const all = (selector, within = list) => [...within.querySelectorAll(selector)];
  const [filters, filtered, count, more, search] =
    [".filters", ".filtered", ".count", ".more", "input"].map((each) => list.querySelector(each));
  const selects = all("select"), controls = [...selects, search];
  const items = all(".item").map((node) => ({
    node,
    parts: all(".part", node),
    texts: all(".searched", node).map((span) => ({
      span, text: span.textContent, part: span.closest(".part"),
    })),
  }));
  let most = FIRST_PAGE;

  const fill = (words, values) => words.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString("en"));
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

  function passes(part, item) {
    return selects.every(({ name, value }) => {
      const values = part.getAttribute(`data-${name}`) ?? item.getAttribute(`data-${name}`) ?? "";
      return !value || values.split(" ").includes(value);
    });
  }

  function mark({ span, text }, anyWord) {
    const pieces = anyWord ? text.split(anyWord) : [text];
    if (pieces.length === 1 && !span.firstElementChild) return;
    span.replaceChildren(...pieces.map((piece, at) =>
      at % 2 ? Object.assign(document.createElement("mark"), { textContent: piece }) : piece));
  }

  function show() {
    // Longest first, so that a word which starts another does not cut its mark short.
    const words = search.value.split(/\s+/).filter(Boolean).sort((a, b) => b.length - a.length).map(literal);
    const eachWord = words.map((word) => new RegExp(word, "i"));
    const anyWord = words.length ? new RegExp(`(${words.join("|")})`, "i") : null;
    const found = items.filter(({ node, parts, texts }) => {
      node.hidden = true;
      for (const part of parts) part.hidden = !passes(part, node);
      return (parts.length ? parts.some((part) => !part.hidden) : passes(node, node))
        && eachWord.every((word) => texts.some(({ text, part }) => !part?.hidden && word.test(text)));
    });
    const shown = found.slice(0, most);
    for (const { node, texts } of shown) {
      node.hidden = false;
      for (const text of texts) mark(text, anyWord);
    }
    more.hidden = found.length <= most;
    describe(shown.length, found.length);
    return shown;
  }

  function describe(shown, found) {
    const set = controls.filter((control) => control.value.trim());
    const words = count.dataset[!set.length ? "all" : shown < found ? "first" : "filtered"];
    count.textContent = fill(words, { shown, found, total: items.length });
    filtered.hidden = !set.length;
    filtered.textContent = fill(filtered.dataset.words, {
      filters: set.map((control) => fill(filtered.dataset.each, {
        name: control.previousElementSibling.textContent,
        value: control.selectedOptions?.[0].text ?? control.value.trim(),
      })).join("").trim(),
    });
  }

  // After Back, a browser refills controls without telling the page. So they opt out of that, and
  // the history entry keeps the whole state of the list.
  function remember() {
    const values = controls.map((control) => control.value);
    const open = items.flatMap(({ node }, at) => (node.open ? [at] : []));
    try {
      history.replaceState({ ...history.state, [KEY]: { values, most, open, total: items.length } }, "");
    } catch {
      // Safari limits how often a page may do this.
    }
  }

  const before = history.state?.[KEY];
  if (before?.total === items.length) {
    controls.forEach((control, at) => { control.value = before.values[at] ?? ""; });
    for (const select of selects) select.selectedIndex = Math.max(select.selectedIndex, 0);
    for (const at of before.open) items[at].node.open = true;
    most = before.most;
  }

  filters.addEventListener("input", () => {
    most = FIRST_PAGE;
    show();
    remember();
  });
  more.addEventListener("click", () => {
    most += PAGE;
    show()[most - PAGE].node.querySelector("summary").focus();
    remember();
  });
  list.addEventListener("toggle", remember, true);
  addEventListener("hashchange", remember);
  filters.hidden = count.hidden = false;
  show();
});
