//! The values of numeric and reserved constants.

use crate::ExprKind;

/// The value of a constant token, or `None` if it is malformed.
pub(crate) fn constant(text: &str) -> Option<ExprKind> {
    Some(match text {
        "TRUE" => ExprKind::Logical(Some(true)),
        "FALSE" => ExprKind::Logical(Some(false)),
        "NA" => ExprKind::Logical(None),
        "NA_integer_" => ExprKind::Integer(None),
        "NA_real_" => ExprKind::Double(None),
        "NA_complex_" => ExprKind::Imaginary(None),
        "NA_character_" => ExprKind::String(None),
        "Inf" => ExprKind::Double(Some(f64::INFINITY)),
        "NaN" => ExprKind::Double(Some(f64::NAN)),
        _ => return number(text),
    })
}

fn number(text: &str) -> Option<ExprKind> {
    let digits = text.trim_end_matches(['L', 'i']);
    let value = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => hexadecimal(&digits[2..])?,
        _ => digits.parse().ok()?,
    };
    Some(match &text[digits.len()..] {
        "i" => ExprKind::Imaginary(Some(value)),
        // R keeps `1.5L` and `3e9L` as doubles.
        "L" if f64::from(value as i32) == value => ExprKind::Integer(Some(value as i32)),
        _ => ExprKind::Double(Some(value)),
    })
}

fn hexadecimal(text: &str) -> Option<f64> {
    let (digits, mut exponent) = match text.split_once(['p', 'P']) {
        Some((digits, exponent)) => (digits, exponent.parse::<f64>().ok()?.clamp(-1e12, 1e12) as i64),
        None if text.contains('.') => return None,
        None => (text, 0),
    };
    if digits.is_empty() {
        return None;
    }
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    exponent -= 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits this far down only break ties.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(nearest_double(mantissa, exponent))
}

/// `mantissa * 2^exponent`, rounded once, with ties to even.
fn nearest_double(mantissa: u64, exponent: i64) -> f64 {
    const SMALLEST_EXPONENT: i64 = -1074;
    let Some(top_bit) = mantissa.checked_ilog2() else { return 0.0 };
    let magnitude = exponent + i64::from(top_bit);
    if magnitude > 1023 {
        return f64::INFINITY;
    }
    if magnitude < SMALLEST_EXPONENT - 1 {
        return 0.0;
    }
    let last_place = (magnitude - 52).max(SMALLEST_EXPONENT);
    // Fixed point, with the double's last place at bit 64.
    let scaled = u128::from(mantissa) << (64 + exponent - last_place);
    let (kept, dropped) = ((scaled >> 64) as u64, scaled as u64);
    let rounds_up = dropped > 1 << 63 || (dropped == 1 << 63 && kept & 1 == 1);
    // Adding lets the leading bit, and any carry, spill into the exponent field.
    f64::from_bits((((last_place - SMALLEST_EXPONENT) as u64) << 52) + kept + u64::from(rounds_up))
}
