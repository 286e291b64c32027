// The front end of canvas.py, which puts Plotly before this. It draws the whole figure from the widget's state.

// A press that moves farther than this many pixels is a drag.
const CLICK_PIXELS = 4;

const nextFrame = () => new Promise(requestAnimationFrame);

// Plotly's own click fires in 3-D as soon as a button is down, so it cannot tell a click from the start of a turn.
function onClick(plot, signal, report) {
  let pointed = null;
  let press = null;
  const remember = (event) => (pointed = event.points[0]);
  plot.on("plotly_hover", remember);
  plot.on("plotly_click", remember);
  plot.on("plotly_unhover", () => (pointed = null));

  const listen = (target, type, listener) => target.addEventListener(type, listener, { capture: true, signal });
  listen(plot, "pointerdown", (event) => {
    press = event.isPrimary && event.button === 0 && event.target.matches("canvas, .nsewdrag") ? event : null;
  });
  listen(window, "pointermove", (event) => {
    if (press && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > CLICK_PIXELS) press = null;
  });
  listen(window, "pointerup", async () => {
    if (!press) return;
    press = null;
    const released = pointed;
    // In 3-D, what is under the pointer is known only once a frame has been drawn.
    await nextFrame();
    await nextFrame();
    const point = pointed ?? released;
    if (point) report(point);
  });
}

function render({ model, el }) {
  const plot = el.appendChild(document.createElement("div"));
  const removal = new AbortController();
  const send = ({ customdata, data, x, y, z }) =>
    model.send({ row: customdata ?? null, component: data.legendgroup ?? null, place: [x, y, z ?? 0] });

  // The view is made before it is in the page, and a hidden one has no width to draw in.
  let shown = { figure: "", width: 0 };
  async function draw() {
    const [before, figure, width] = [shown, model.get("figure"), el.clientWidth];
    if (!figure || !width || removal.signal.aborted || (figure === before.figure && width === before.width)) return;
    shown = { figure, width };
    const { data, layout, config } = JSON.parse(figure);
    await Plotly.react(plot, data, { ...layout, width }, config);
    if (!before.figure) onClick(plot, removal.signal, send);
  }

  let drawing = Promise.resolve();
  const redraw = () => (drawing = drawing.then(draw).catch(console.error));
  const resizes = new ResizeObserver(redraw);
  el.style.overflow = "hidden";
  resizes.observe(el);
  model.on("change:figure", redraw);
  return () => {
    removal.abort();
    resizes.disconnect();
    Plotly.purge(plot);
  };
}

export default { render };
