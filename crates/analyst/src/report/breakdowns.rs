//! The leading figure by a category.

use asktab_query::{Expr, GroupFunction};
use asktab_report::{SectionKind, Shape};
use asktab_resolver::outline::MeasureKind;

use super::study::{Point, Study, Written, chart, extremes};
use crate::Database;
use crate::deep::number;

pub(super) const MOST: usize = 5;
const MOST_BARS: usize = 12;

impl<D: Database> Study<'_, D> {
    pub async fn breakdown(&self, category: &str) -> Written {
        let (lead, voice) = (self.lead(), self.voice);
        let (name, unit) = (self.name(lead), lead.unit.as_deref());
        let mut select =
            self.lead_select().group_by([Expr::column(category)]).sort_down(lead.figure.clone());
        let share = (lead.kind == MeasureKind::Total)
            .then(|| lead.figure.clone().apply(GroupFunction::Share));
        select.items.extend(share.map(|it| it.named("share")));
        let rows = self.query(self.over_rows(select)).await?;
        let points: Vec<Point> =
            rows.iter().map(|row| (voice.label(&row[0]), row[1].as_f64())).collect();
        let Some([high, low]) = extremes(&points) else { return Ok(None) };
        let (caption, [top, bottom]) = (
            voice.tell("{0} by {1}", &[&name, category]),
            [high, low].map(|it| voice.figure(it.1, unit)),
        );
        // Shares of a total with losses in it would pass a hundred.
        let told = match rows[0].get(2).filter(|_| low.1 >= 0.0) {
            Some(share) => voice.tells(
                "{0} is highest for {1}, at {2}, which is {3} of the whole.",
                &[&caption, high.0, &top, &voice.figure(number(share), Some("%"))],
            ),
            None => voice.tells("{0} is highest for {1}, at {2}.", &[&caption, high.0, &top]),
        };
        let is_first =
            self.sections.borrow().iter().filter(|it| it.kind == SectionKind::Breakdown).count()
                < 2;
        let mut sentences =
            vec![if is_first { self.leading(told) } else { crate::voice::Voice::filled(&told) }];
        sentences.push(voice.tell("It is lowest for {0}, at {1}.", &[low.0, &bottom]));
        sentences.extend((points.len() > MOST_BARS).then(|| {
            voice.tell(
                "The chart shows the highest {0} of {1}.",
                &[&MOST_BARS.to_string(), &voice.number(points.len() as f64)],
            )
        }));
        let bars = chart(Shape::Bars, caption, unit, &points[..points.len().min(MOST_BARS)]);
        self.section(SectionKind::Breakdown, voice.tell("By {0}", &[category]), sentences, [bars])
    }
}
