// The slider's stop in; that stop's stored numbers and marker places onto the page. Nothing is computed here.
(() => {
  const explorer = document.getElementById("explorer");
  const panels = explorer.querySelectorAll(".panel");
  const chooser = explorer.querySelector("select");

  function connect(panel) {
    const slider = panel.querySelector("input");
    const { texts, places } = JSON.parse(panel.querySelector("script").textContent);

    function show() {
      const stop = slider.valueAsNumber;
      for (const field of panel.querySelectorAll("[data-field]")) {
        field.textContent = texts[field.dataset.field][stop];
      }
      panel.querySelectorAll(".marker").forEach((marker, figure) => {
        const place = places[figure][stop];
        marker.hidden = !place;
        if (place) Object.assign(marker.style, { left: `${place[0]}%`, top: `${place[1]}%` });
      });
      const spoken = `${texts.threshold[stop]}: recall ${texts.recall[stop]}, precision ${texts.precision[stop]}`;
      slider.setAttribute("aria-valuetext", spoken);
    }

    slider.addEventListener("input", show);
    panel.querySelector("button").addEventListener("click", () => {
      slider.value = slider.defaultValue;
      show();
    });
    show();
  }

  function choose() {
    const chosen = chooser ? chooser.selectedIndex : 0;
    panels.forEach((panel, model) => (panel.hidden = model !== chosen));
  }

  panels.forEach(connect);
  chooser?.addEventListener("change", choose);
  choose();
  explorer.hidden = false;
})();
