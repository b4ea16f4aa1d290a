//! Seeded series with known anomalies and known futures.

use std::f64::consts::TAU;

use asktab_stats::anomalies::{Rhythm, scan};
use asktab_stats::forecast::forecast;
use oorandom::Rand32;

struct Dice(Rand32);

impl Dice {
    fn within(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.0.rand_float())
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.within(1e-9, 1.0).ln()).sqrt() * (TAU * self.within(0.0, 1.0)).cos()
    }

    /// A level with a trend, a season, a yearly wave where the steps are days, and noise of 4 to 12%.
    fn series(&mut self, length: usize, season: usize, drift: f64) -> Vec<f64> {
        let (growth, noise, wave) =
            (self.within(-0.3, 0.6), self.within(0.04, 0.12), self.within(0.0, 0.2));
        let pattern: Vec<f64> = (0..season).map(|_| self.within(0.75, 1.3)).collect();
        let mut wandered = 0.0;
        let value = |at: usize| {
            wandered += drift * self.normal();
            let yearly =
                if season == 7 { 1.0 + wave * (TAU * at as f64 / 365.0).sin() } else { 1.0 };
            5_000.0
                * (1.0 + growth * at as f64 / length as f64)
                * pattern[at % season]
                * yearly
                * (1.0 + noise * self.normal())
                * wandered.exp()
        };
        (0..length).map(value).collect()
    }
}

const DAILY: Rhythm = Rhythm { season: 7, year: 365, reach: 14 };

#[test]
fn planted_spikes_dips_and_shifts_are_found_and_little_else() {
    let (mut planted, mut reported, mut right) = (0, 0, 0);
    for seed in 0..100 {
        let mut dice = Dice(Rand32::new(seed));
        let length = [180, 365, 730][seed as usize % 3];
        let mut values = dice.series(length, 7, 0.0);
        let mut truth = Vec::new();
        for part in 0..4 {
            let at = ((f64::from(part) + dice.within(0.25, 0.75)) * length as f64 / 4.0) as usize;
            let is_shift = part == 2 && seed % 2 == 0;
            let (end, up, down) = if is_shift {
                (length, (1.4, 1.8), (0.5, 0.7))
            } else {
                (at + [1, 1, 1, 5][part as usize], (1.9, 3.0), (0.1, 0.45))
            };
            let (low, high) = if dice.normal() > 0.0 { up } else { down };
            let factor = dice.within(low, high);
            values[at..end].iter_mut().for_each(|it| *it *= factor);
            truth.push((at, is_shift));
        }
        let found = scan(&values, DAILY, 4.3).anomalies;
        (planted, reported) = (planted + truth.len(), reported + found.len());
        right += truth
            .iter()
            .filter(|(at, is_shift)| {
                found.iter().any(|it| it.is_shift == *is_shift && it.span.start.abs_diff(*at) <= 2)
            })
            .count();
    }
    let (precision, recall) = (right as f64 / reported as f64, right as f64 / planted as f64);
    println!("precision {precision:.3}, recall {recall:.3}, of {planted}");
    assert!(precision >= 0.9 && recall >= 0.9);
}

#[test]
fn a_peak_that_comes_every_year_is_no_anomaly_and_a_flat_series_has_none() {
    let monthly = Rhythm { season: 12, year: 12, reach: 4 };
    let mut values: Vec<f64> =
        (0..24).map(|at| if at % 12 == 4 { 190.0 } else { 100.0 + f64::from(at % 3) }).collect();
    assert_eq!(scan(&values, monthly, 4.3).anomalies, []);
    values[9] = 30.0;
    assert_eq!(
        Vec::from_iter(scan(&values, monthly, 4.3).anomalies.into_iter().map(|it| it.span.start)),
        [9]
    );
    for flat in [0.0, 7.0] {
        assert_eq!(scan(&[flat; 90], DAILY, 4.3).anomalies, []);
    }
}

#[test]
fn eighty_percent_intervals_hold_about_that_share_of_the_future() {
    for (length, season, horizon, drift) in [
        (24, 12, 3, 0.0),
        (48, 12, 6, 0.0),
        (36, 12, 6, 0.04),
        (14, 1, 2, 0.0),
        (120, 7, 14, 0.0),
        (400, 7, 28, 0.01),
    ] {
        let (mut covered, mut errors, trials) = (0, [0.0; 2], 60);
        for seed in 0..trials {
            let values = Dice(Rand32::new(seed)).series(length + horizon, season, drift);
            let made = forecast(&values[..length], season, horizon).unwrap();
            covered += made
                .steps
                .iter()
                .zip(&values[length..])
                .filter(|([_, low, high], it)| (low..=high).contains(it))
                .count();
            errors = [errors[0] + made.error, errors[1] + made.naive_error];
        }
        let share = covered as f64 / (trials as usize * horizon) as f64;
        println!(
            "{length} steps, season {season}: covered {share:.2}, error over naive {:.2}",
            errors[0] / errors[1]
        );
        assert!((0.7..=0.9).contains(&share));
    }
}

#[test]
fn a_forecast_needs_history_and_follows_an_exact_pattern() {
    assert_eq!(forecast(&[5.0; 11], 12, 1), None);
    assert_eq!(forecast(&[5.0; 20], 12, 12), None);
    assert_eq!(forecast(&[f64::NAN; 20], 12, 1), None);
    let repeating: Vec<f64> = (0..35).map(|at| f64::from(at % 7)).collect();
    let made = forecast(&repeating, 7, 3).unwrap();
    assert!(
        made.steps.iter().zip(0..).all(|([value, ..], at)| (value - f64::from(at)).abs() < 0.01),
        "{made:?}"
    );
}
