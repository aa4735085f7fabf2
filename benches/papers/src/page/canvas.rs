//! What the plots share. The plots have no background, and their colours read on white and on
//! black.

use anyhow::Result;
use bench_harness::in_workspace;
use svg::node::element::{Line, Rectangle, Text, Title};
use svg::{Document, Node};

pub(super) const INK: &str = "#768390";
pub(super) const BLUE: &str = "#3585dd";
pub(super) const ORANGE: &str = "#d9730d";
pub(super) const GREEN: &str = "#2a9d78";

pub(super) const WIDTH: f64 = 720.0;

#[derive(Debug)]
pub(super) struct Canvas(Document);

impl Canvas {
    pub(super) fn new(title: &str, height: f64) -> Canvas {
        let document = Document::new()
            .set("viewBox", (0.0, 0.0, WIDTH, height))
            .set("width", WIDTH)
            .set("font-family", "system-ui, sans-serif")
            .set("font-size", 14)
            .set("fill", INK);
        Canvas(document.add(Title::new(title)))
    }

    pub(super) fn add(&mut self, node: impl Node) {
        self.0.append(node);
    }

    pub(super) fn save(&self, name: &str) -> Result<()> {
        let path = in_workspace("docs/plots").join(name);
        Ok(svg::save(path, &self.0)?)
    }
}

/// Text that is centred on `y`. `anchor` says which part of it is at `x`.
pub(super) fn label(text: &str, x: f64, y: f64, anchor: &str) -> Text {
    let text = Text::new(text).set("text-anchor", anchor);
    text.set("x", x.round()).set("y", y.round() + 5.0)
}

pub(super) fn rule(left: f64, right: f64, y: f64, colour: &str) -> Line {
    let line = Line::new().set("x1", left).set("x2", right);
    line.set("y1", y).set("y2", y).set("stroke", colour)
}

pub(super) fn block(x: f64, y: f64, width: f64, height: f64, colour: &str) -> Rectangle {
    let corner = Rectangle::new().set("x", x.round()).set("y", y);
    corner
        .set("width", width.round())
        .set("height", height)
        .set("fill", colour)
}
