// Sets `data-theme` on the root to the system's theme, or to the one that the #theme button chose.
// It is a plain script, so that it runs before the page is first painted. A page without it stays light.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");

  // A browser may forbid storage, and the choice then lasts as long as the page.
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  let chosen = withStorage((storage) => storage.getItem("theme"));

  const apply = () => {
    const theme = chosen ?? systemTheme();
    if (theme === root.dataset.theme) return;
    root.dataset.theme = theme;
    dispatchEvent(new Event("themechange"));
  };

  system.addEventListener("change", apply);
  document.addEventListener("click", ({ target }) => {
    if (!target.closest("#theme")) return;
    const other = root.dataset.theme === "dark" ? "light" : "dark";
    chosen = other === systemTheme() ? null : other;
    withStorage((storage) => (chosen ? storage.setItem("theme", chosen) : storage.removeItem("theme")));
    apply();
  });
  apply();
}
