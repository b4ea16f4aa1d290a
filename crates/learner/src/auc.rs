//! The area under the ROC curve, with its variance by the method of DeLong et al. (1988).

use asktab_protocol::Estimate;

/// For each row, the share of the other class that it is rightly ranked against.
pub(crate) struct Placements(Vec<(bool, f64)>);

impl Placements {
    /// `None` unless each class has two rows.
    pub fn of(margins: &[f64], is_yes: &[bool]) -> Option<Self> {
        let yeses = is_yes.iter().filter(|it| **it).count() as f64;
        let noes = is_yes.len() as f64 - yeses;
        let mut order = Vec::from_iter(0..margins.len());
        order.sort_unstable_by(|a, b| margins[*a].total_cmp(&margins[*b]));
        let (mut placed, mut yes_below, mut no_below) = (vec![(false, 0.0); order.len()], 0.0, 0.0);
        for tied in order.chunk_by(|a, b| margins[*a] == margins[*b]) {
            let yes = tied.iter().filter(|it| is_yes[**it]).count() as f64;
            let no = tied.len() as f64 - yes;
            for &row in tied {
                let share = if is_yes[row] {
                    (no_below + no / 2.0) / noes
                } else {
                    1.0 - (yes_below + yes / 2.0) / yeses
                };
                placed[row] = (is_yes[row], share);
            }
            (yes_below, no_below) = (yes_below + yes, no_below + no);
        }
        (yeses >= 2.0 && noes >= 2.0).then_some(Self(placed))
    }

    pub fn estimate(&self) -> Estimate {
        let of_class = |class: bool| {
            let own = Vec::from_iter(self.0.iter().filter(|it| it.0 == class).map(|it| it.1));
            let count = own.len() as f64;
            let mean = own.iter().sum::<f64>() / count;
            (mean, own.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
        };
        let (yes, no) = (of_class(true), of_class(false));
        Estimate { value: yes.0, variance: yes.1 + no.1 }
    }

    /// Both must be of the same rows.
    pub fn gain_on(&self, other: &Self) -> Estimate {
        Self(self.0.iter().zip(&other.0).map(|(own, it)| (own.0, own.1 - it.1)).collect())
            .estimate()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Worked on paper: the yeses beat 1/2, 5/6 and all of the noes, and those lose to all, 5/6 and 1/2.
    #[test]
    fn ties_count_as_half() {
        let placed = Placements::of(
            &[1.0, 2.0, 3.0, 2.0, 3.0, 4.0],
            &[false, false, false, true, true, true],
        );
        let Estimate { value, variance } = placed.unwrap().estimate();
        assert!((value - 7.0 / 9.0).abs() < 1e-12 && (variance - 7.0 / 162.0).abs() < 1e-12);
    }
}
