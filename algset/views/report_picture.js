// Fills a blank figure of report_picture.py with the axes that the menus name.

const contents = JSON.parse(document.getElementById("contents").textContent);
const menus = [...document.querySelectorAll("#axes select")];

function drawPicture() {
  const chosen = menus.filter((menu) => menu.value !== "").map((menu) => Number(menu.value));
  const { data, layout, titles } = structuredClone(contents.figures[chosen.length]);
  const frame = layout.scene ?? layout;
  const along = (values) => Object.fromEntries(chosen.map((axis, position) => ["xyz"[position], values[axis]]));

  for (const trace of data) {
    Object.assign(trace, along(contents.coordinates[`${trace.legendgroup} ${trace.mode ?? trace.type}`]));
  }
  frame.annotations?.forEach((number, index) => Object.assign(number, along(contents.middles[index])));
  const remarks = chosen.flatMap((axis, position) => {
    const [text, key] = titles[position][axis];
    Object.assign(frame[`${"xyz"[position]}axis`], { title: { text }, range: [...contents.limits[axis]] });
    return key;
  });
  layout.title.text = [contents.remark, ...remarks].filter(Boolean).join("<br>");

  // As Scene.to_scale and Scene.shape.
  const lengths = contents.limits.map(([low, high]) => high - low);
  const [longest, second] = chosen.map((axis) => lengths[axis]).sort((a, b) => b - a);
  const toScale = contents.oneUnit && second > contents.thinnest * longest;
  if (layout.scene) {
    const sides = lengths.map((length) => (toScale ? length : 1));
    const scale = Math.hypot(...Object.values(frame.aspectratio)) / Math.hypot(...Object.values(along(sides)));
    frame.aspectratio = along(sides.map((side) => side * scale));
  } else {
    layout.yaxis.scaleanchor = toScale && "x";
  }
  Plotly.newPlot("picture", data, layout, contents.config);
}

for (const menu of menus) menu.addEventListener("change", drawPicture);
drawPicture();
