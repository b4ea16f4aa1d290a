//! One search, which never reads the outcome of its hidden rows until it is tested on them.

use asktab_protocol::{Entrant, Learned, Trial};

use crate::Values;
use crate::auc::Placements;
use crate::score::score;
use crate::study::Rows;
use crate::trees::{Model, advanced, deviance};

/// How many of the held columns get trees of their own at each pick.
const FINALISTS: usize = 5;

pub(crate) struct Search {
    pub hidden: Option<u8>,
    pub seen: Vec<usize>,
    /// What the fitted and picked columns say of each seen row, by models that did not learn from it.
    pub margin: Vec<f64>,
    fitted: Vec<usize>,
    pub held: Vec<(Entrant, Values)>,
    picked: Vec<Values>,
}

impl Search {
    pub fn new(rows: &Rows, hidden: Option<u8>) -> Self {
        let seen =
            Vec::from_iter((0..rows.outcome.len()).filter(|it| !rows.is_hidden(*it, hidden)));
        let nothing = vec![0.0; rows.outcome.len()];
        let margin = advanced(&nothing, &nothing, &seen, &rows.outcome);
        Self { hidden, seen, margin, fitted: Vec::new(), held: Vec::new(), picked: Vec::new() }
    }

    pub fn columns<'a>(&'a self, rows: &'a Rows, counts_picked: bool) -> Vec<&'a Values> {
        self.fitted
            .iter()
            .map(|it| &rows.own[*it])
            .chain(self.picked.iter().filter(|_| counts_picked))
            .collect()
    }

    /// The margin after one more model, each fold predicted from the others.
    fn improved<'a>(&self, rows: &Rows, learn: impl Fn(&[usize]) -> Model<'a>) -> Vec<f64> {
        let mut step = vec![0.0; self.margin.len()];
        for (known, unknown) in rows.folds(&self.seen) {
            unknown
                .iter()
                .zip(learn(&known).margins(&unknown))
                .for_each(|(row, own)| step[*row] = own);
        }
        advanced(&self.margin, &step, &self.seen, &rows.outcome)
    }

    pub fn fit(&mut self, rows: &Rows, columns: &[usize]) {
        self.fitted = columns.to_vec();
        let columns = self.columns(rows, false);
        self.margin =
            self.improved(rows, |known| Model::of_outcome(&columns, known, &rows.outcome));
    }

    pub fn pick(&mut self, rows: &Rows) -> Learned {
        let (seen, outcome) = (&self.seen, &rows.outcome);
        let strength = |values| score(values, seen, outcome, &self.margin).strength;
        let mut ranked = Vec::from_iter(
            self.held.iter().enumerate().map(|(place, it)| (place, strength(&it.1))),
        );
        ranked.sort_by(|a, b| self.held[b.0].0.merit(b.1).total_cmp(&self.held[a.0].0.merit(a.1)));
        let before = deviance(&self.margin, seen, outcome);
        let tried = ranked.into_iter().take(FINALISTS).map(|(place, strength)| {
            let (entrant, values) = &self.held[place];
            let margin = self
                .improved(rows, |known| Model::of_error(&[values], known, outcome, &self.margin));
            let gain = before - deviance(&margin, seen, outcome);
            // Cross-validation is the noisier measure on few rows, and the truer on many.
            (
                entrant.merit((strength + gain) / 2.0),
                entrant.merit(strength) > 0.0 && gain > 1.0,
                place,
                margin,
            )
        });
        let best = tried.reduce(|best, it| if (it.1, it.0) > (best.1, best.0) { it } else { best });
        let Some((_, is_beyond_chance, place, margin)) =
            best.filter(|it| it.1 || self.picked.is_empty())
        else {
            return Learned::Nothing;
        };
        let (entrant, values) = self.held.remove(place);
        self.picked.push(values);
        self.margin = margin;
        // One step leaves much of a strong column unlearned, and its twins would be picked for that.
        let so_far = Values::numbers(self.margin.iter().copied().map(Some));
        let columns = Vec::from_iter(self.picked.iter().chain([&so_far]));
        self.margin =
            self.improved(rows, |known| Model::of_error(&columns, known, outcome, &self.margin));
        Learned::Picked { id: entrant.id, is_beyond_chance }
    }

    pub fn test(&self, rows: &Rows) -> Option<Trial> {
        let hidden =
            Vec::from_iter((0..rows.outcome.len()).filter(|it| rows.is_hidden(*it, self.hidden)));
        let is_yes = Vec::from_iter(hidden.iter().map(|it| rows.outcome[*it] > 0.0));
        let placed = |counts_picked| {
            let model =
                Model::of_outcome(&self.columns(rows, counts_picked), &self.seen, &rows.outcome);
            Placements::of(&model.margins(&hidden), &is_yes)
        };
        let (before, after) = (placed(false)?, placed(true)?);
        Some(Trial {
            rows: hidden.len() as u64,
            before: before.estimate(),
            after: after.estimate(),
            gain: after.gain_on(&before),
        })
    }
}
