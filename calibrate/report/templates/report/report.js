{
  const openJudge = (hash) => {
    const judge = /^#judge-\d+$/.test(hash) && document.querySelector(hash);
    if (judge) judge.open = true;
    return judge;
  };
  // An address may be pasted, and a link may be followed again after its judge was folded.
  openJudge(location.hash);
  addEventListener("hashchange", () => openJudge(location.hash));
  addEventListener("click", ({ target }) => {
    const link = target.closest("a");
    if (link) openJudge(link.hash);
    if (link?.dataset.only) {
      for (const control of document.querySelectorAll(".filters select, .filters input")) {
        control.value = control.name === "judge" ? link.dataset.only : "";
      }
      document.querySelector(".filters").dispatchEvent(new Event("input"));
    }
  });
}
