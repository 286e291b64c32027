// The front end of canvas.py. It stays small, and reads Plotly and the figure from two other widgets' models.

// A press that moves farther than this many pixels is a drag.
const CLICK_PIXELS = 4;

const nextFrame = () => new Promise(requestAnimationFrame);
const modelNamed = (model, key) => model.widget_manager.get_model(model.get(key).replace("IPY_MODEL_", ""));

async function importPlotly(model) {
  const compressed = new Blob([(await modelNamed(model, "plotly")).get("bundle")]);
  const bundle = await new Response(compressed.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
  // The bundle exports itself to `module`, and must not find the `define` of a page's own loader.
  const parts = ["const module = { exports: {} }, define = undefined;\n", bundle, "\nexport default module.exports;"];
  const url = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
  try {
    return (await import(url)).default;
  } finally {
    URL.revokeObjectURL(url);
  }
}

// Every widget has its own copy of this module, so the page itself keeps Plotly. A failure is not kept.
function sharedPlotly(model) {
  const key = Symbol.for(`algset.plotly ${model.get("plotly_version")}`);
  globalThis[key] ??= importPlotly(model).catch((error) => {
    delete globalThis[key];
    throw error;
  });
  return globalThis[key];
}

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
  const notice = el.appendChild(document.createElement("div"));
  const plot = el.appendChild(document.createElement("div"));
  const removal = new AbortController();
  let Plotly = null;
  let channel = null;
  let shown = { figure: "", width: 0 };
  let listening = false;

  // The picture is hidden for as long as there is a notice, since it may belong to an earlier result.
  function say(text, role) {
    notice.textContent = text;
    notice.setAttribute("role", role);
    notice.style.display = text ? "" : "none";
    plot.style.opacity = text ? 0 : 1;
    plot.inert = role === "alert";
  }

  function fail(error) {
    shown = { figure: "", width: 0 };
    say(`The picture could not be drawn: ${error?.message ?? error}. Run the cell again, or use result.plot().`, "alert");
  }

  const send = ({ customdata, data, x, y, z }) =>
    channel.send({ row: customdata ?? null, component: data.legendgroup ?? null, place: [x, y, z ?? 0] }, {});

  async function draw() {
    if (removal.signal.aborted) return;
    if (!channel) {
      channel = await modelNamed(model, "channel");
      channel.on("change:figure", figureChanged);
    }
    if (!channel.get("figure")) {
      say("", "status");
      return;
    }
    Plotly ??= await sharedPlotly(model);
    const figure = channel.get("figure");
    // The view is made before it is in the page, and a hidden one has no width to draw in.
    const width = el.clientWidth;
    if (!width || removal.signal.aborted) return;
    if (figure !== shown.figure || width !== shown.width) {
      const { data, layout, config } = JSON.parse(figure);
      await Plotly.react(plot, data, { ...layout, width }, config);
      shown = { figure, width };
    }
    if (!listening) onClick(plot, removal.signal, send);
    listening = true;
    if (figure === channel.get("figure")) say("", "status");
  }

  let drawing = Promise.resolve();
  function redraw() {
    drawing = drawing.then(draw).catch(fail);
  }

  function figureChanged() {
    say("Drawing the picture…", "status");
    redraw();
  }

  el.style.overflow = "hidden";
  el.style.position = "relative";
  el.style.minHeight = "3em";
  notice.style.cssText = "position: absolute; padding: 0.6em; color: var(--jp-widgets-color, inherit)";
  say("Loading the picture…", "status");
  const resizes = new ResizeObserver(redraw);
  resizes.observe(el);
  return () => {
    removal.abort();
    resizes.disconnect();
    channel?.off("change:figure", figureChanged);
    Plotly?.purge(plot);
  };
}

export default { render };
