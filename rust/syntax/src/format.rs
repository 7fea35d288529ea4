//! Numbers as R prints them.

/// Writes `x` as `format(x, digits = significant)` does: with the fewest digits that show it to that precision,
/// in fixed notation unless scientific is shorter by more than `scipen` letters. As in R, fixed notation shows every
/// digit before the point.
///
/// `significant` is held between 1 and 22. Every NaN is written `NaN`; telling `NA` apart is up to the caller.
pub fn format_double(x: f64, significant: usize, scipen: i32) -> String {
    if x.is_nan() {
        return "NaN".into();
    }
    if x.is_infinite() {
        return if x > 0.0 { "Inf" } else { "-Inf" }.into();
    }
    // This drops the sign of minus zero.
    let x = x + 0.0;
    let rounded = format!("{x:.*e}", significant.clamp(1, 22) - 1);
    let (mantissa, exponent) = rounded.split_once('e').expect("scientific notation has an exponent");
    let exponent: i32 = exponent.parse().expect("the exponent is an integer");
    let mantissa = mantissa.trim_end_matches('0').trim_end_matches('.');
    let scientific = format!("{mantissa}e{exponent:+03}");

    let mantissa_decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
    let fixed = format!("{x:.*}", (mantissa_decimals - exponent).max(0) as usize);
    if fixed.len() as i64 <= scientific.len() as i64 + i64::from(scipen) { fixed } else { scientific }
}
