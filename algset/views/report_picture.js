// Fills a blank figure of report_picture.py with the axes that the menus name.

const contents = JSON.parse(document.getElementById("contents").textContent);
const menus = [...document.querySelectorAll("#axes select")];
const picture = document.getElementById("picture");
// On a narrower page, a legend beside the picture would leave it no room.
const narrow = matchMedia("(max-width: 40rem)");

function drawPicture() {
  const chosen = menus.filter((menu) => menu.value !== "").map((menu) => Number(menu.value));
  const { data, layout, titles } = structuredClone(contents.figures[chosen.length]);
  const frame = layout.scene ?? layout;
  const along = (values) => Object.fromEntries(chosen.map((axis, position) => ["xyz"[position], values[axis]]));

  for (const trace of data) {
    Object.assign(trace, along(contents.coordinates[`${trace.legendgroup} ${trace.mode ?? trace.type}`]));
  }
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
  if (narrow.matches) {
    Object.assign(layout.legend, { orientation: "h", y: 0, yref: "container", yanchor: "bottom", maxheight: 0.2 });
    // The camera's field of view is fixed by the height, so a narrow picture is seen from farther away.
    for (const letter in layout.scene?.camera.eye) layout.scene.camera.eye[letter] *= 1.5;
  }
  return Plotly.newPlot(picture, data, layout, contents.config);
}

async function showPicture() {
  try {
    Plotly.purge(picture);
    picture.textContent = "";
    await drawPicture();
  } catch (error) {
    picture.textContent = `The picture could not be drawn: ${error.message}`;
  }
}

for (const control of [...menus, narrow]) control.addEventListener("change", showPicture);
showPicture();
