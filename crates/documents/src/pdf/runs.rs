//! Words that follow each other closely on a line: a line of prose, or a cell.

use pdfplumber::{BBox, Page, WordOptions};

/// In heights of the letters. The spaces of justified prose stay under it.
const WIDEST_SPACE: f64 = 0.9;

pub struct Run {
    pub text: String,
    pub area: BBox,
}

/// In the order in which they are drawn, which keeps the columns of a page apart.
pub fn of(page: &Page) -> Vec<Run> {
    let options = WordOptions {
        use_text_flow: true,
        x_tolerance_ratio: Some(0.15),
        ..WordOptions::default()
    };
    let mut runs: Vec<Run> = Vec::new();
    for word in page.extract_words(&options) {
        let new = Run { text: word.text, area: word.bbox };
        match runs.last_mut() {
            Some(last)
                if last.is_level_with(&new)
                    && (-1.0..WIDEST_SPACE * last.size())
                        .contains(&(new.area.x0 - last.area.x1)) =>
            {
                last.text += " ";
                last.text += &new.text;
                last.area = last.area.union(&new.area);
            }
            _ => runs.push(new),
        }
    }
    runs
}

impl Run {
    pub fn size(&self) -> f64 {
        self.area.bottom - self.area.top
    }

    pub fn middle(&self) -> f64 {
        (self.area.top + self.area.bottom) / 2.0
    }

    pub fn is_level_with(&self, other: &Self) -> bool {
        (self.middle() - other.middle()).abs() < 0.4 * self.size()
    }

    pub fn lies_in(&self, area: &BBox) -> bool {
        (area.x0..=area.x1).contains(&((self.area.x0 + self.area.x1) / 2.0))
            && (area.top..=area.bottom).contains(&self.middle())
    }

    /// Whether the next one is of the same paragraph.
    pub fn flows_into(&self, next: &Self) -> bool {
        let is_alike = (self.size() - next.size()).abs() < 0.1 * self.size();
        let ends_early =
            self.text.ends_with(['.', '。']) && self.area.x1 < next.area.x1 - 4.0 * self.size();
        self.is_level_with(next)
            || (is_alike
                && !ends_early
                && (0.0..1.65 * self.size()).contains(&(next.middle() - self.middle())))
    }
}
