//! What R cannot be asked: spans, messages, limits, exact rounding and syntax newer than the installed R.

mod common;

use common::dump;
use common::random::Random;
use gpuapply_syntax::{Expr, ExprKind, MAX_DEPTH, deparse, parse};

fn one(text: &str) -> Expr {
    let [expr] = parse(text).unwrap_or_else(|error| panic!("{text}: {error}")).try_into().unwrap();
    expr
}

#[test]
fn a_call_spans_all_its_text_and_its_callee_spans_the_operator() {
    let cases = [
        ("é %in% b", "%in%"),
        ("a -> b", "->"),
        ("-a", "-"),
        ("(a)", "("),
        ("{ a }", "{"),
        ("x[[1, ]]", "[["),
        ("a$b", "$"),
        ("f( )", "f"),
        ("x |> g(1)", "g"),
        ("if (a) b else c", "if"),
        ("break", "break"),
    ];
    for (call, callee) in cases {
        let text = format!("\n {call} # note\n");
        let expr = one(&text);
        assert_eq!(expr.span.text(&text), call);
        assert_eq!(expr.as_call().unwrap().callee.span.text(&text), callee);
    }
}

#[test]
fn errors_say_what_is_wrong_and_where() {
    let cases = [
        ("f(a b)", "unexpected symbol", "b"),
        ("a < b <= c", "unexpected '<='", "<="),
        ("if (a) b\nelse c", "unexpected 'else'", "else"),
        ("if (a = 1) b", "unexpected '='", "="),
        ("f(1, ", "unexpected end of input", ""),
        ("x <- 'abc", "this string is never closed", "'"),
        ("function(a, `a`) 1", "repeated formal argument 'a'", "`a`"),
        ("x |> y", "The pipe operator requires a function call as RHS", "y"),
        ("f('\\xff')", "strings that are not valid UTF-8 are not supported", "'\\xff'"),
    ];
    for (text, message, place) in cases {
        let error = parse(text).unwrap_err();
        assert_eq!((error.to_string().as_str(), error.span.text(text)), (message, place));
    }
}

#[test]
fn names_that_begin_or_extend_a_keyword_are_symbols() {
    let keywords = ["NA_character_", "NA_integer_", "NaN", "Inf", "TRUE", "NULL", "function", "repeat", "in", "if"];
    for keyword in keywords {
        let prefixes = (1..keyword.len()).map(|length| keyword[..length].to_owned()).filter(|name| name != "NA");
        for name in prefixes.chain([".", "_", "1", "x", "é"].map(|suffix| format!("{keyword}{suffix}"))) {
            for after in ["", " ", ";", "\u{3000}", "\u{2003}"] {
                assert_eq!(one(&format!("{name}{after}")).as_symbol(), Some(name.as_str()));
            }
        }
    }
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let text = "{\n  if (a) 'x\ny' # note\n  else r'(\n)'\n}\n";
    assert_eq!(dump(&one(&format!("\u{feff}{}", text.replace('\n', "\r\n")))), dump(&one(text)));
}

#[test]
fn a_placeholder_may_head_a_chain_of_extractions() {
    assert_eq!(dump(&one("x |> _$a[[i]]@b[j]")), dump(&one("x$a[[i]]@b[j]")));
    assert!(parse("x |> y[_]").is_err());
    assert!(parse("x |> _$a()").is_err());
}

#[test]
fn doubles_are_correctly_rounded() {
    let cases = [
        ("9007199254740993.0000000000000000001", 9_007_199_254_740_994.0),
        ("0x1.00000000000008p0", 1.0),
        ("0x1.00000000000008000000001p0", 1.0 + f64::EPSILON),
        ("0x1.00000000000018p0", 1.0 + 2.0 * f64::EPSILON),
        ("0x1.fffffffffffff8p1023", f64::INFINITY),
        ("0x1p-1074", 5e-324),
        ("0x1p-1075", 0.0),
        ("0xffffffffffffffffp-1138", 5e-324),
        ("0x0.fffffffffffff8p-1022", f64::MIN_POSITIVE),
        ("0x1p-99999999999999999999", 0.0),
    ];
    for (text, value) in cases {
        assert_eq!(one(text).kind, ExprKind::Double(Some(value)), "{text}");
    }
}

#[test]
fn every_kind_of_nesting_is_usable_up_to_the_limit_and_refused_past_it() {
    let wrappers = [
        ("(", ")"),
        ("{", "}"),
        ("f(", ")"),
        ("x[[", "]]"),
        ("-", ""),
        ("a <- ", ""),
        ("function() ", ""),
        ("function(a = ", ") 1"),
        ("if (a) b else ", ""),
        ("", " + 1"),
        ("", "()"),
        ("", "$a"),
        ("", " |> f()"),
        ("", " |> _$a"),
    ];
    for (before, after) in wrappers {
        let nested = |depth| format!("{}x{}", before.repeat(depth), after.repeat(depth));
        let deepest = one(&nested(MAX_DEPTH));
        assert_eq!(dump(&one(&deparse(&deepest))), dump(&deepest));
        for depth in [MAX_DEPTH + 1, 100 * MAX_DEPTH] {
            assert_eq!(
                parse(&nested(depth)).unwrap_err().message,
                "the expression is nested more than 1000 levels deep"
            );
        }
    }
}

#[test]
fn deparsing_keeps_the_meaning() {
    let without_groups = |expr: &Expr| dump(expr).replace("(( ", "").replace(')', "");
    let templates = [
        "`+`(#, #)",
        "`*`(#, #)",
        "`^`(#, #)",
        "`<`(#, #)",
        "`<-`(#, #)",
        "`=`(#, #)",
        "`-`(#)",
        "`!`(#)",
        "`~`(#)",
        "`if`(#, #)",
        "`if`(#, #, #)",
        "`$`(#, m)",
        "`[`(#, #)",
        "function(x) #",
        "{#; #}",
    ];
    let mut random = Random(4);
    for _ in 0..3000 {
        let expr = one(&random.expression(&templates, 3));
        let text = deparse(&expr);
        if expr.as_symbol().is_none() {
            assert_eq!(without_groups(&one(&text)), without_groups(&expr), "{text}");
        }
    }
}

#[test]
fn damaged_text_gives_a_tree_or_an_error_within_the_text() {
    let cases: Vec<_> = include_str!("cases.txt").lines().flat_map(|line| line.split("; ")).collect();
    let alphabet: Vec<_> =
        include_str!("cases.txt").chars().chain("\0\r\u{feff}\u{2003}\u{2028}😀".repeat(20).chars()).collect();
    let mut random = Random(5);
    for _ in 0..100_000 {
        let mut chars: Vec<_> = random.pick(&cases).chars().collect();
        for _ in 0..=random.below(3) {
            let start = random.below(chars.len() + 1);
            let end = chars.len().min(start + random.below(3));
            chars.splice(start..end, (0..random.below(3)).map(|_| alphabet[random.below(alphabet.len())]));
        }
        let text = String::from_iter(chars).replace('⏎', "\n");
        match parse(&text) {
            Ok(exprs) => {
                assert!(exprs.iter().all(|expr| !deparse(expr).is_empty() && !expr.span.text(&text).is_empty()))
            }
            Err(error) => assert!(text.get(error.span.start as usize..error.span.end as usize).is_some(), "{text:?}"),
        }
    }
}

#[test]
fn exact_text_keeps_every_bit_and_any_name() {
    let exactly = |text: &str| gpuapply_syntax::deparse_exactly(&parse(text).unwrap()[0]);
    assert_eq!(exactly("0.30000000000000004"), exactly("0x1.3333333333334p-2"));
    assert_ne!(exactly("0.30000000000000004"), exactly("0.3"));
    for text in ["f(0.1, 1e-310, -2.5e300, 3L)", "`a b` + `if`", "g(`x\\`y` = 1)"] {
        assert_eq!(exactly(&exactly(text)), exactly(text));
    }
}
