//! Percentages against a count on a logarithmic axis, in panels side by side.

use svg::node::element::{Polygon, Polyline};

use super::canvas::{BLUE, Canvas, GREEN, INK, ORANGE, WIDTH, label, rule};
use super::table::grouped;

const TOP: f64 = 64.0;
const BOTTOM: f64 = 304.0;
const LEFT_MARGIN: f64 = 48.0;
const RIGHT_MARGIN: f64 = 24.0;

/// Colours and dashes, so that the curves differ in grey too, and show where they coincide.
const STYLES: [(&str, &str); 4] = [
    (BLUE, "none"),
    (ORANGE, "9 5"),
    (GREEN, "2 4"),
    (INK, "none"),
];

#[derive(Debug)]
pub(super) struct Panel {
    pub title: String,
    pub curves: Vec<Vec<Spread>>,
}

/// The percentages at one count.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spread {
    pub least: f64,
    pub mean: f64,
    pub most: f64,
}

/// Each panel has a curve for each name, with a point for each count.
pub(super) fn plot(title: &str, names: &[&str], calls: &[u32], panels: &[Panel]) -> Canvas {
    let mut canvas = Canvas::new(title, BOTTOM + 52.0);
    for (index, (name, (colour, dashes))) in names.iter().zip(STYLES).enumerate() {
        let x = LEFT_MARGIN + 160.0 * index as f64;
        let sample = rule(x, x + 32.0, 14.0, colour).set("stroke-width", 2.5);
        canvas.add(sample.set("stroke-dasharray", dashes));
        canvas.add(label(name, x + 40.0, 14.0, "start"));
    }
    let width = WIDTH / panels.len() as f64;
    for (index, panel) in panels.iter().enumerate() {
        let start = width * index as f64;
        let (left, right) = (start + LEFT_MARGIN, start + width - RIGHT_MARGIN);
        let (first, last) = (f64::from(calls[0]), f64::from(calls[calls.len() - 1]));
        let place =
            |count: &u32| left + (right - left) * (f64::from(*count) / first).log(last / first);
        let places: Vec<f64> = calls.iter().map(place).collect();

        let middle = left.midpoint(right);
        canvas.add(label(&panel.title, middle, TOP - 20.0, "middle").set("font-weight", 600));
        canvas.add(label("calls", middle, BOTTOM + 38.0, "middle"));
        for percent in [0.0, 25.0, 50.0, 75.0, 100.0] {
            canvas.add(rule(left, right, height(percent), INK).set("opacity", 0.3));
            canvas.add(label(
                &format!("{percent}%"),
                left - 6.0,
                height(percent),
                "end",
            ));
        }
        for (count, x) in calls.iter().zip(&places) {
            let tick = label(&grouped(*count as usize), *x, BOTTOM + 16.0, "middle");
            canvas.add(tick.set("font-size", 12));
        }
        for (curve, style) in panel.curves.iter().zip(STYLES) {
            draw(&mut canvas, &places, curve, style);
        }
    }
    canvas
}

/// The mean as a line, in a band from the least to the most.
fn draw(canvas: &mut Canvas, places: &[f64], curve: &[Spread], (colour, dashes): (&str, &str)) {
    let points = |percent: fn(&Spread) -> f64| -> Vec<String> {
        let point = |(x, spread): (&f64, &Spread)| format!("{x:.1},{:.1}", height(percent(spread)));
        places.iter().zip(curve).map(point).collect()
    };
    let mut outline = points(|spread| spread.least);
    outline.extend(points(|spread| spread.most).into_iter().rev());
    let band = Polygon::new().set("points", outline.join(" "));
    canvas.add(band.set("fill", colour).set("opacity", 0.12));

    let line = Polyline::new()
        .set("points", points(|spread| spread.mean).join(" "))
        .set("fill", "none")
        .set("stroke", colour)
        .set("stroke-width", 2.5)
        .set("stroke-dasharray", dashes);
    canvas.add(line);
}

fn height(percent: f64) -> f64 {
    BOTTOM - (BOTTOM - TOP) * percent / 100.0
}
