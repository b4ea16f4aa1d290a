//! A column as the trees take it.

use std::collections::HashMap;

const MOST_BINS: usize = 32;
/// A label with fewer rows says nothing of its own.
const RARE: usize = 8;
/// In rows: how firmly a label's rate is drawn towards that of all rows.
const PRIOR: f64 = 20.0;

#[derive(Debug, Clone)]
pub enum Values {
    /// A blank is NaN.
    Numbers(Vec<f32>),
    /// Code 0 is a blank.
    Labels { codes: Vec<u32>, names: Vec<String> },
}

/// The rows of one bin.
pub(crate) type Bin = Vec<usize>;

impl Values {
    pub fn numbers(cells: impl Iterator<Item = Option<f64>>) -> Self {
        let finite = |cell: Option<f64>| cell.map(|it| it as f32).filter(|it| it.is_finite());
        Self::Numbers(cells.map(|it| finite(it).unwrap_or(f32::NAN)).collect())
    }

    pub fn labels<'a>(cells: impl Iterator<Item = Option<&'a str>>) -> Self {
        let (mut known, mut names) = (HashMap::new(), vec![String::new()]);
        let mut code = |text| {
            *known.entry(text).or_insert_with(|| {
                names.push(String::from(text));
                names.len() as u32 - 1
            })
        };
        Self::Labels { codes: cells.map(|it| it.map_or(0, &mut code)).collect(), names }
    }

    /// With each cell moved to its place, and blanks in the others.
    pub(crate) fn placed(self, places: &[usize], length: usize) -> Self {
        fn moved<T: Copy>(cells: Vec<T>, places: &[usize], mut all: Vec<T>) -> Vec<T> {
            places.iter().zip(cells).for_each(|(place, cell)| all[*place] = cell);
            all
        }
        match self {
            Self::Numbers(cells) => Self::Numbers(moved(cells, places, vec![f32::NAN; length])),
            Self::Labels { codes, names } => {
                Self::Labels { codes: moved(codes, places, vec![0; length]), names }
            }
        }
    }

    /// The blanks first. Numbers follow in order, with equal ones together; rare labels share a bin.
    pub(crate) fn bins(&self, rows: &[usize]) -> Vec<Bin> {
        match self {
            Self::Numbers(cells) => {
                let (blank, filled): (Bin, Bin) = rows.iter().partition(|it| cells[**it].is_nan());
                let mut sorted = Vec::from_iter(filled.iter().map(|it| (cells[*it], *it)));
                sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
                let (mut bins, size) = (vec![blank], sorted.len().div_ceil(MOST_BINS));
                for same in sorted.chunk_by(|a, b| a.0 == b.0) {
                    let last = bins.len() - 1;
                    if last == 0 || bins[last].len() >= size || same.len() >= size {
                        bins.push(Vec::new());
                    }
                    bins.last_mut().expect("there is one").extend(same.iter().map(|it| it.1));
                }
                bins
            }
            Self::Labels { codes, names } => {
                let mut each = vec![Vec::new(); names.len()];
                rows.iter().for_each(|it| each[codes[*it] as usize].push(*it));
                let (mut bins, mut rare) = (vec![each.remove(0)], Vec::new());
                for bin in each {
                    if bin.len() < RARE { rare.extend(bin) } else { bins.push(bin) }
                }
                bins.extend((!rare.is_empty()).then_some(rare));
                bins
            }
        }
    }

    /// Gives a row's number. A label becomes its rate of the outcome among the `known` rows.
    pub(crate) fn encoder<'a>(
        &'a self,
        known: &[usize],
        outcome: &[f64],
    ) -> Box<dyn Fn(usize) -> f64 + 'a> {
        match self {
            Self::Numbers(cells) => Box::new(|row| cells[row].into()),
            Self::Labels { codes, names } => {
                let mut tallies = vec![(0, 0.0); names.len()];
                for row in known {
                    let (count, sum) = &mut tallies[codes[*row] as usize];
                    (*count, *sum) = (*count + 1, *sum + outcome[*row]);
                }
                let usual = tallies.iter().map(|it| it.1).sum::<f64>() / known.len() as f64;
                let rate = |(count, sum): (usize, f64)| {
                    if count < RARE {
                        usual
                    } else {
                        (sum + PRIOR * usual) / (count as f64 + PRIOR)
                    }
                };
                let rates = Vec::from_iter(tallies.into_iter().map(rate));
                Box::new(move |row| rates[codes[row] as usize])
            }
        }
    }
}
