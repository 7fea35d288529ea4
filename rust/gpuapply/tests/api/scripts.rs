//! Reading scripts and checking calls.

use gpuapply::{Call, Device, Error, ErrorKind, Output, Runner, Script, Value};

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    const fn movable<T: Send>() {}
    shareable::<(Script, Call, Value, Output, Error, Device)>();
    movable::<Runner>();
};

#[test]
fn spans_point_into_the_text_however_it_was_saved() {
    let plain = "# Größe\nhelp <- function(x) {\n\tprint(x)\n}\n\nf = function(i) help(i)\n";
    for (mark, line_end) in [("", "\n"), ("", "\r\n"), ("", "\r"), ("\u{feff}", "\r\n")] {
        let text = format!("{mark}{}", plain.replace('\n', line_end));
        let error = Script::parse(&text).unwrap().call("f").each(1..=3).opencl_c().unwrap_err();
        let [only] = error.diagnostics() else { panic!("{error}") };
        assert_eq!((only.line(), &text[only.span().unwrap()]), (Some(3), "print(x)"));
        assert!(error.to_string().contains("\n  3 | print(x)\n      ^^^^^^^^\n"), "{error}");
    }
}

#[test]
fn twins_are_told_apart_and_the_last_definition_counts() {
    let script = Script::parse("f <- function(i) i\nf <- \\(i) cat(i)\n`g h` <- \\(i) cat(i)").unwrap();
    let line = |name| script.call(name).each(1..=3).opencl_c().unwrap_err().diagnostics()[0].line();
    assert_eq!([line("f"), line("g h")], [Some(2), Some(3)]);
}

#[test]
fn malformed_calls_say_what_is_wrong() {
    let script = Script::parse("f <- function(...) 1").unwrap();
    let f = || script.call("f");
    for (call, words) in [
        (script.call("g").times(1), "does not define `g`"),
        (f().arg(1.0), "has no elements"),
        (f().each(1..=3).each(&[1.0, 2.0]), "3 and 2"),
        (f().columns(1.0.into()), "need a `Value::matrix`"),
        (f().times(usize::MAX), "the limit is"),
        (f().times(1).seed(i32::MIN), "`NA` in R"),
    ] {
        let error = call.opencl_c().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidCall);
        assert!(error.to_string().contains(words), "{error}");
    }
    assert_eq!(Value::matrix(1..=5, 2, 3).unwrap_err().to_string(), "5 cells do not make a 2 by 3 matrix.");
    assert_eq!(Runner::on([]).unwrap_err().kind(), ErrorKind::InvalidCall);
}

#[test]
fn deep_code_does_not_overflow_the_stack_of_an_ordinary_thread() {
    let chain: String = (0..400).map(|n| format!("f{n} <- function(x) 1 + f{}(x)\n", n + 1)).collect();
    let script = Script::parse(&format!("{chain}f400 <- function(x) x")).unwrap();
    let error = script.call("f0").each(1..=3).opencl_c().unwrap_err();
    assert!(error.to_string().contains("nested too deeply"), "{error}");
}
