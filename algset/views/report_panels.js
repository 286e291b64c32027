// Draws the charts of panels.py. Each list of them is the JSON in a script element inside an element of class "panels".

const STYLES = {
  "large dots": (color) => ({ mode: "markers", marker: { color, size: 9 } }),
  "small dots": (color) => ({ mode: "markers", marker: { color, size: 4 } }),
  bars: (color) => ({ type: "bar", marker: { color, opacity: 0.7 } }),
  dashes: (color) => ({ mode: "lines", line: { color, dash: "dash", width: 1.2 } }),
};

function drawPanel(element, [title, series, remark, degrees], { across, up, look }) {
  const data = series.map(([style, x, y, color, name]) => ({ x, y, name, showlegend: !!name, ...STYLES[style](color) }));
  const axis = (text) => ({
    title: { text, font: { size: 11 } },
    visible: series.length > 0,
    showgrid: false,
    showline: true,
    zeroline: false,
    linecolor: look.font.color,
  });
  const corner = { xref: "paper", yref: "paper", x: 1, y: 1, yanchor: "bottom", align: "right", showarrow: false };
  const layout = {
    ...look,
    height: 260,
    bargap: 0,
    margin: { l: 55, r: 10, t: 55, b: 40 },
    title: { text: title, x: 0, y: 0.97, font: { size: 14 } },
    legend: degrees.length ? { x: 0, y: 1, yanchor: "bottom", orientation: "h" } : { x: 1, y: 0.9, xanchor: "right" },
    annotations: [{ ...corner, text: remark.replace("\n", "<br>"), font: { size: 11 } }],
    xaxis: axis(across),
    yaxis: axis(up),
  };
  if (degrees.length) {
    Object.assign(layout.xaxis, { tickvals: degrees, range: [0.5, Math.max(...degrees) + 0.5] });
    Object.assign(layout.yaxis, { type: "log", exponentformat: "power", minorloglabels: "none", nticks: 6 });
    if (remark) Object.assign(layout.annotations[0], { y: 0 });
  }
  return Plotly.newPlot(element, data, layout, { staticPlot: true, responsive: true });
}

// The page stays responsive, since each chart is drawn in a task of its own.
for (const grid of document.querySelectorAll(".panels")) {
  const { panels, ...shared } = JSON.parse(grid.querySelector("script").textContent);
  for (const panel of panels) {
    const element = grid.appendChild(document.createElement("div"));
    setTimeout(() => drawPanel(element, panel, shared));
  }
}
