//! Shows a place in R text as its line, with carets under it.

use std::ops::Range;

/// The line, counted from one, that holds the byte at `offset`.
pub fn line_number(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// Two indented lines: `gutter` and the line on which `span` starts, then carets under that line's part of the span.
/// `None` if `span` is not a part of `text`.
pub fn excerpt(text: &str, span: Range<usize>, gutter: &str) -> Option<String> {
    let (earlier, marked) = (text.get(..span.start)?, text.get(span.clone())?);
    let before = earlier.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}').trim_start();
    let [marked, rest] = [marked, &text[span.start..]].map(|part| part.lines().next().unwrap_or_default());
    // A tab has no fixed width, so carets could not be put under what follows it.
    let shown = format!("{before}{rest}").replace('\t', " ");
    let indent = " ".repeat(gutter.chars().count() + before.chars().count());
    let carets = "^".repeat(marked.trim_end().chars().count().max(1));
    Some(format!("  {gutter}{}\n  {indent}{carets}", shown.trim_end()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marking(text: &str, part: &str, gutter: &str) -> String {
        let start = text.find(part).unwrap();
        excerpt(text, start..start + part.len(), gutter).unwrap()
    }

    #[test]
    fn carets_line_up_after_a_gutter_tabs_and_letters_of_several_bytes() {
        assert_eq!(marking("a\r\n\t\u{e9} <-\tf(x) \r\nb", "f(x)", "2 | "), "  2 | \u{e9} <- f(x)\n           ^^^^");
        assert_eq!(marking("\u{feff}x + y", "y", ""), "  x + y\n      ^");
    }

    #[test]
    fn a_span_of_several_lines_is_marked_on_its_first() {
        assert_eq!(marking("y <- f(a, \n  b)", "f(a, \n  b)", ""), "  y <- f(a,\n       ^^^^");
    }

    #[test]
    fn an_empty_span_gets_one_caret_and_a_stray_one_nothing() {
        assert_eq!(excerpt("x +", 3..3, "").unwrap(), "  x +\n     ^");
        assert_eq!((excerpt("x", 0..2, ""), excerpt("\u{e9}", 1..2, "")), (None, None));
    }

    #[test]
    fn a_newline_belongs_to_the_line_that_it_ends() {
        assert_eq!([0, 1, 2].map(|offset| line_number("a\nb", offset)), [1, 1, 2]);
    }
}
