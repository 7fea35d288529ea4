//! Calls on the default device. The expected values are R's.

use gpuapply::{ErrorKind, Runner, Script, Value};

#[test]
fn every_kind_of_argument_arrives_and_new_data_gives_new_results() {
    let script = Script::parse(
        "f <- function(row, group, flag, how, p) c(a = sum(row) * p$scale, b = pick(group, how) + flag + shift)
         pick <- function(x, how) switch(how, low = min(x), high = max(x))",
    )
    .unwrap();
    let mut runner = Runner::new().unwrap();
    for shift in [0.0, 100.0] {
        let call = script
            .call("f")
            .rows(Value::matrix(1..=6, 2, 3).unwrap())
            .each(Value::list([vec![1.0, 7.0], vec![2.0, 3.0, 4.0]]))
            .each(&[true, false])
            .named("p", Value::record([("scale", 0.5.into())]))
            .arg("high")
            .global("shift", shift);
        let output = runner.run(&call).unwrap();
        assert_eq!(output.doubles().unwrap(), [4.5, 8.0 + shift, 6.0, 4.0 + shift]);
        assert_eq!((output.len(), output.width()), (2, Some(2)));
        let second = output.get(1).unwrap();
        assert_eq!(second.doubles().unwrap(), [6.0, 4.0 + shift]);
        assert_eq!(second.attribute("names").unwrap().strings().unwrap(), [Some("a".into()), Some("b".into())]);
        assert!(output.get(2).is_none());
    }
}

#[test]
fn a_seed_gives_the_draws_of_r_and_no_seed_gives_new_ones() {
    let script = Script::parse("f <- function() runif(1)").unwrap();
    let mut runner = Runner::on(&gpuapply::devices().unwrap()[..1]).unwrap();
    let mut draws = |call| runner.run(&call).unwrap().doubles().unwrap().to_vec();
    assert_eq!(draws(script.call("f").times(2).seed(42)), [0.48943377235024815, 0.9945460017457531]);
    assert_ne!(draws(script.call("f").times(2)), draws(script.call("f").times(2)));
    assert_eq!(draws(script.call("f").times(0)), []);
}

#[test]
fn errors_and_warnings_carry_their_element_and_their_place_in_this_script() {
    let function = "f <- function(x) {\n  if (x > 5) stop(\"too big\")\n  sqrt(x)\n}";
    let mut runner = Runner::new().unwrap();
    // The second script reuses the first one's kernel.
    for text in [function.into(), format!("# Moved down.\n{function}")] {
        let script = Script::parse(&text).unwrap();
        let output = runner.run(&script.call("f").each(&[4.0, -1.0, -2.0])).unwrap();
        let [warning] = output.warnings() else { panic!("{:?}", output.warnings()) };
        assert_eq!((warning.message(), warning.element()), ("NaNs produced", Some(1)));
        assert_eq!(&text[warning.span().unwrap()], "sqrt(x)");

        let error = runner.run(&script.call("f").each(&[1.0, 2.0, 6.0, 7.0])).unwrap_err();
        let first = &error.diagnostics()[0];
        assert_eq!((error.kind(), first.message(), first.element()), (ErrorKind::Runtime, "too big", Some(2)));
        assert_eq!(&text[first.span().unwrap()], "stop(\"too big\")");
    }
}

#[test]
fn the_error_of_a_first_pass_over_a_vector_comes_before_that_of_a_second() {
    let script = Script::parse(
        "f <- function(n) {
           kept <- sapply(seq_len(n), function(v) if (v > 25) stop('too large') else v)
           sum(sapply(kept, function(v) if (v < 5) stop('too small') else v))
         }",
    )
    .unwrap();
    let error = Runner::new().unwrap().run(&script.call("f").each(&[30.0])).unwrap_err();
    assert_eq!((error.kind(), error.diagnostics()[0].message()), (ErrorKind::Runtime, "too large"));
}

#[test]
fn an_element_that_needs_r_is_an_error() {
    let script = Script::parse("f <- function(n) if (n == 0) 0 else 1 + f(n - 1)").unwrap();
    let error = Runner::new().unwrap().run(&script.call("f").each(&[3.0, 1e6])).unwrap_err();
    assert_eq!((error.kind(), error.diagnostics()[0].element()), (ErrorKind::Unsupported, Some(1)), "{error}");
}

#[test]
fn a_script_takes_gradients_and_hessians() {
    let script = Script::parse(
        "loss <- function(b, y) sum((y - b[1])^2 / b[2])
         both <- function(b, y) c(gpuGrad(loss)(b, y), gpuHessian(loss)(b, y))",
    )
    .unwrap();
    let points = Value::matrix(vec![0.0, 1.0, 1.0, 2.0], 2, 2).unwrap();
    let output = Runner::new().unwrap().run(&script.call("both").columns(points).arg(&[1.0, 3.0])).unwrap();
    assert_eq!(output.doubles().unwrap(), [-8.0, -10.0, 4.0, 8.0, 8.0, 20.0, -2.0, -1.0, 2.0, 1.0, 1.0, 1.0]);
}
