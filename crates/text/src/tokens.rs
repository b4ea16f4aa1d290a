//! The units that a search compares.

use crate::words::{each_span, folded_word, is_ideograph};

/// Gives each word, folded. Chinese has no spaces, so it gives each character and each pair of
/// neighbours.
pub fn each_token(text: &str, visit: &mut dyn FnMut(&str)) {
    let mut last_ideograph = None::<std::ops::Range<usize>>;
    each_span(text, &mut |span| {
        let word = &text[span.clone()];
        if word.starts_with(is_ideograph) {
            if let Some(last) =
                last_ideograph.replace(span.clone()).filter(|it| it.end == span.start)
            {
                visit(&text[last.start..span.end]);
            }
            visit(word);
        } else if word.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit()) {
            visit(word);
        } else {
            visit(&folded_word(word));
        }
    });
}
