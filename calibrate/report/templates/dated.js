// The file outlives its certificates, so it holds what is true before and after each expires, and
// the reader's clock decides which shows.
{
  const showToday = () => {
    const now = new Date();
    const today = new Date(now - now.getTimezoneOffset() * 60000).toISOString().slice(0, 10);
    for (const node of document.querySelectorAll("[data-from], [data-until]")) {
      const { from = "", until = "9999" } = node.dataset;
      node.hidden = today < from || today >= until;
    }
  };
  showToday();
  for (const event of ["pageshow", "focus", "beforeprint"]) addEventListener(event, showToday);
}
