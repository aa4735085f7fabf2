//! Bars that each divide a whole into four parts.

use super::canvas::{BLUE, Canvas, GREEN, INK, ORANGE, WIDTH, block, label};
use super::table::percent;

const COLOURS: [&str; 4] = [BLUE, GREEN, ORANGE, INK];
const LEFT: f64 = 190.0;
const TOP: f64 = 40.0;
const PITCH: f64 = 32.0;
const THICKNESS: f64 = 24.0;
/// A narrower part has no room for its figure.
const LEAST_FOR_LABEL: f64 = 30.0;

pub(super) type Bar = (String, [usize; 4]);

pub(super) fn plot(title: &str, names: [&str; 4], bars: &[Bar]) -> Canvas {
    let mut canvas = Canvas::new(title, TOP + PITCH * bars.len() as f64);
    for (index, (name, colour)) in names.iter().zip(COLOURS).enumerate() {
        let x = LEFT + (WIDTH - LEFT) / 4.0 * index as f64;
        canvas.add(block(x, 7.0, 14.0, 14.0, colour));
        canvas.add(label(name, x + 20.0, 14.0, "start"));
    }
    for (index, (name, parts)) in bars.iter().enumerate() {
        let top = TOP + PITCH * index as f64;
        let middle = top + THICKNESS / 2.0;
        canvas.add(label(name, LEFT - 10.0, middle, "end"));
        let mut x = LEFT;
        for (part, colour) in parts.iter().zip(COLOURS) {
            let share = percent(*part, parts.iter().sum());
            let width = (WIDTH - LEFT) * share / 100.0;
            // The gap separates the parts for readers who cannot tell the colours apart.
            canvas.add(block(x, top, (width - 1.5).max(0.0), THICKNESS, colour));
            if width >= LEAST_FOR_LABEL {
                let figure = label(&format!("{share:.0}%"), x + width / 2.0, middle, "middle");
                canvas.add(figure.set("fill", "black").set("font-size", 13));
            }
            x += width;
        }
    }
    canvas
}
