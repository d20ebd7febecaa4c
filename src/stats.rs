//! The statistics behind the tables.

use std::collections::BTreeMap;

/// The level at which a difference counts as significant.
pub const ALPHA: f64 = 0.05;
/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// The two-sided p-value of the exact McNemar test, from the two discordant counts.
pub fn mcnemar(a: usize, b: usize) -> f64 {
    let n = a + b;
    // In logarithms, since 2^-n is 0 from about a thousand pairs on.
    let mut log_term = -(n as f64) * std::f64::consts::LN_2;
    let mut tail = 0.0;
    for k in 0..=a.min(b) {
        tail += log_term.exp();
        log_term += ((n - k) as f64 / (k + 1) as f64).ln();
    }
    (2.0 * tail).min(1.0)
}

/// The p-values after Holm's correction, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));

    let mut adjusted = vec![0.0; p_values.len()];
    let mut highest: f64 = 0.0;
    for (rank, at) in order.into_iter().enumerate() {
        highest = highest.max(p_values[at] * (p_values.len() - rank) as f64);
        adjusted[at] = highest.min(1.0);
    }
    adjusted
}

/// The 95% Wilson interval of a share; `None` of nothing.
pub fn wilson(successes: usize, total: usize) -> Option<(f64, f64)> {
    if total == 0 {
        return None;
    }
    let hits = successes as f64;
    let n = total as f64;
    let centre = hits + Z * Z / 2.0;
    let half_width = Z * (hits * (n - hits) / n + Z * Z / 4.0).sqrt();
    let scale = n + Z * Z;

    let low = if successes == 0 { 0.0 } else { (centre - half_width) / scale };
    let high = if successes == total { 1.0 } else { (centre + half_width) / scale };
    Some((low, high))
}

/// The chance that `k` of the samples, drawn without replacement, hold a success; `None` where
/// there are fewer than `k`.
pub fn pass_at_k(samples: usize, successes: usize, k: usize) -> Option<f64> {
    let failures = samples.checked_sub(successes)?;
    let all_fail = || (0..k).map(|n| failures.saturating_sub(n) as f64 / (samples - n) as f64).product::<f64>();
    (k <= samples).then(|| 1.0 - all_fail())
}

/// Cohen's kappa of two raters' labels; `None` where chance alone explains full agreement.
pub fn kappa<T: Ord>(pairs: &[(T, T)]) -> Option<f64> {
    let mut margins: BTreeMap<&T, (usize, usize)> = BTreeMap::new();
    for (a, b) in pairs {
        margins.entry(a).or_default().0 += 1;
        margins.entry(b).or_default().1 += 1;
    }

    let n = pairs.len() as f64;
    let agreed = pairs.iter().filter(|(a, b)| a == b).count() as f64;
    let chance: f64 = margins.values().map(|&(a, b)| a as f64 * b as f64).sum();
    (margins.len() > 1).then(|| (n * agreed - chance) / (n * n - chance))
}

/// Each expected value is statsmodels' or SciPy's.
#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_close(found: f64, expected: f64) {
        assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found} is not {expected}");
    }

    #[test]
    fn mcnemar_is_exact() {
        for (a, b, p) in [
            (28, 58, 0.00160556492956),
            (35, 44, 0.368187633831),
            (5, 0, 0.0625),
            (0, 0, 1.0),
            (7, 7, 1.0),
            (900, 1100, 8.4570895355e-06),
        ] {
            assert_close(mcnemar(a, b), p);
            assert_close(mcnemar(b, a), p);
        }
    }

    #[test]
    fn holm_keeps_order_and_never_falls() {
        for (found, expected) in holm(&[0.04, 0.01, 0.03, 0.9, 0.6]).into_iter().zip([0.12, 0.05, 0.12, 1.0, 1.0]) {
            assert_close(found, expected);
        }
    }

    #[test]
    fn wilson_holds_at_the_ends() {
        for (successes, total, low, high) in [
            (0, 10, 0.0, 0.277532799863),
            (10, 10, 0.722467200137, 1.0),
            (4, 6, 0.299993315138, 0.903228588894),
            (162, 854, 0.164812359339, 0.217357860402),
        ] {
            let found = wilson(successes, total).unwrap();
            assert_close(found.0, low);
            assert_close(found.1, high);
        }
        assert_eq!(wilson(0, 0), None);
    }

    #[test]
    fn pass_at_k_is_hypergeometric_and_needs_k_samples() {
        for (samples, successes, k, chance) in
            [(10, 3, 1, 0.3), (10, 3, 5, 0.916666666667), (5, 0, 5, 0.0), (5, 4, 2, 1.0), (200, 7, 100, 0.992991117242)]
        {
            assert_close(pass_at_k(samples, successes, k).unwrap(), chance);
        }
        assert_eq!(pass_at_k(2, 2, 3), None);
    }

    #[test]
    fn kappa_takes_any_number_of_labels() {
        let of =
            |cells: &[(u8, u8, usize)]| kappa(&cells.iter().flat_map(|&(a, b, n)| vec![(a, b); n]).collect::<Vec<_>>());
        assert_close(of(&[(1, 1, 159), (0, 0, 702), (1, 0, 107), (0, 1, 55)]).unwrap(), 0.560632250949);
        assert_close(of(&[(0, 0, 5), (1, 1, 7), (0, 2, 2), (2, 1, 3), (2, 2, 1)]).unwrap(), 0.565217391304);
        assert_eq!((of(&[]), of(&[(1, 1, 9)])), (None, None));
    }
}
