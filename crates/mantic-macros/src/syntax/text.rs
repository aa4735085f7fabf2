//! Prints tokens on one line, spaced as the user wrote them.
//!
//! `to_string` forgets the spacing of tokens that a macro has taken apart, and gives `& * v`.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

pub(crate) fn source_text(tokens: TokenStream) -> String {
    let mut printer = Printer::default();
    printer.print(tokens);
    printer.text
}

#[derive(Default)]
struct Printer {
    text: String,
    previous: Option<Span>,
    is_inside_operator: bool,
}

impl Printer {
    fn print(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::None => {
                            self.print(group.stream());
                            continue;
                        }
                    };
                    self.push(open, group.span_open());
                    self.print(group.stream());
                    self.push(close, group.span_close());
                }
                TokenTree::Punct(punct) => {
                    self.push(&punct.to_string(), punct.span());
                    self.is_inside_operator = punct.spacing() == Spacing::Joint;
                }
                word => self.push(&word.to_string().replace('\n', "\\n"), word.span()),
            }
        }
    }

    fn push(&mut self, piece: &str, span: Span) {
        if self.needs_space_before(piece, span) {
            self.text.push(' ');
        }
        self.text.push_str(piece);
        self.previous = Some(span);
        self.is_inside_operator = false;
    }

    fn needs_space_before(&self, piece: &str, span: Span) -> bool {
        let Some(previous) = self.previous else {
            return false;
        };
        let (end, start) = (previous.end(), span.start());
        if self.is_inside_operator || end == start {
            return false;
        }
        // The gap is a line break, or the tokens come from different places.
        let hugs_left = matches!(piece, "." | "," | ";" | ")" | "]");
        !hugs_left && !self.text.ends_with(['(', '['])
    }
}
