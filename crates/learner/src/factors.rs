//! Which columns a model leans on: what it loses when each is shuffled among rows that it did not learn from.

use asktab_protocol::{Factor, Lean};
use oorandom::Rand32;

use crate::Values;
use crate::auc::Placements;
use crate::score::{tallies, total, trend};
use crate::search::Search;
use crate::study::Rows;
use crate::trees::Model;

const ENOUGH_ROWS: usize = 5_000;
const LEAST_LOSS: f64 = 0.002;

pub(crate) fn weigh(rows: &Rows, search: &Search, counts_picked: bool) -> Vec<Factor> {
    let (columns, mut random) = (search.columns(rows, counts_picked), Rand32::new(1));
    let (mut is_yes, mut whole, mut shuffled) =
        (Vec::new(), Vec::new(), vec![Vec::new(); columns.len()]);
    for (known, unknown) in rows.folds(&search.seen) {
        if is_yes.len() >= ENOUGH_ROWS {
            break;
        }
        let mut unknown =
            Vec::from_iter(unknown.iter().copied().step_by((unknown.len() / ENOUGH_ROWS).max(1)));
        // In a random order, the next row's cell is a shuffled one.
        unknown.sort_by_cached_key(|_| random.rand_u32());
        let (model, count) = (Model::of_outcome(&columns, &known, &rows.outcome), unknown.len());
        let mut cells = model.cells(&unknown);
        is_yes.extend(unknown.iter().map(|it| rows.outcome[*it] > 0.0));
        whole.extend(model.margins_of(&cells, count));
        for (place, margins) in shuffled.iter_mut().enumerate().filter(|_| count > 0) {
            cells[place * count..][..count].rotate_left(1);
            margins.extend(model.margins_of(&cells, count));
            cells[place * count..][..count].rotate_right(1);
        }
    }
    let Some(whole) = Placements::of(&whole, &is_yes) else { return Vec::new() };
    let factors = shuffled.iter().enumerate().filter_map(|(place, margins)| {
        let loss = whole.gain_on(&Placements::of(margins, &is_yes)?);
        let counts = loss.value > LEAST_LOSS.max(1.5 * loss.variance.sqrt());
        counts.then(|| Factor {
            place,
            loss: loss.value,
            lean: lean(columns[place], &search.seen, &rows.outcome),
        })
    });
    let mut factors = Vec::from_iter(factors);
    factors.sort_by(|a, b| b.loss.total_cmp(&a.loss));
    factors
}

/// By the column alone, whatever the others say.
fn lean(values: &Values, seen: &[usize], outcome: &[f64]) -> Lean {
    let usual = seen.iter().map(|it| outcome[*it]).sum::<f64>() / seen.len() as f64;
    let bins = values.bins(seen);
    let tallies = tallies(&bins, outcome, &vec![(usual / (1.0 - usual)).ln(); outcome.len()]);
    let excess = |place: &usize| {
        (tallies[*place].rate() - usual) * (tallies[*place].rows / (usual * (1.0 - usual))).sqrt()
    };
    match values {
        Values::Labels { codes, names } => {
            let is_one_label =
                |place: &usize| bins[*place].iter().all(|it| codes[*it] == codes[bins[*place][0]]);
            match (0..bins.len())
                .filter(is_one_label)
                .max_by(|a, b| excess(a).total_cmp(&excess(b)))
            {
                Some(place) if excess(&place) < 1.0 => Lean::Mixed,
                Some(0) => Lean::Blank,
                Some(place) => Lean::Label(names[codes[bins[place][0]] as usize].clone()),
                None => Lean::Mixed,
            }
        }
        Values::Numbers(_) => {
            let slope = if total(&tallies[1..]).rows > 0.0 { trend(&tallies[1..]) } else { 0.0 };
            match slope {
                _ if excess(&0) > slope.abs().max(2.0) => Lean::Blank,
                _ if slope.powi(2) < (crate::score::ordered_strength(&tallies) / 4.0).max(4.0) => {
                    Lean::Mixed
                }
                0.0.. => Lean::Higher,
                _ => Lean::Lower,
            }
        }
    }
}
