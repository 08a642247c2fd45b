// The slider's stop in; that stop's stored numbers and marker places onto the page. Nothing is computed here.
(() => {
  const explorer = document.getElementById("explorer");
  const slider = explorer.querySelector("input");
  const { texts, places } = JSON.parse(document.getElementById("explorer-stops").textContent);

  function show() {
    const stop = slider.valueAsNumber;
    for (const field of explorer.querySelectorAll("[data-field]")) {
      field.textContent = texts[field.dataset.field][stop];
    }
    explorer.querySelectorAll(".marker").forEach((marker, figure) => {
      const place = places[figure][stop];
      marker.hidden = !place;
      if (place) Object.assign(marker.style, { left: `${place[0]}%`, top: `${place[1]}%` });
    });
    const spoken = `${texts.threshold[stop]}: recall ${texts.recall[stop]}, precision ${texts.precision[stop]}`;
    slider.setAttribute("aria-valuetext", spoken);
  }

  slider.addEventListener("input", show);
  explorer.querySelector("button").addEventListener("click", () => {
    slider.value = slider.defaultValue;
    show();
  });
  show();
  explorer.hidden = false;
})();
