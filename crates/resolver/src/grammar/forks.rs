//! Lets straight-line code explore every choice that it meets, by running it once for each.

#[derive(Default)]
pub struct Forks {
    /// The branches to take at the first forks. At later ones the first branch is taken.
    script: Vec<usize>,
    /// How many branches each fork of this run had.
    widths: Vec<usize>,
}

impl Forks {
    pub fn pick<T>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        let options: Vec<_> = options.into_iter().collect();
        let branch = self.script.get(self.widths.len()).copied().unwrap_or(0);
        self.widths.push(options.len());
        options.into_iter().nth(branch)
    }

    /// True in one run and false in another.
    pub fn either(&mut self) -> bool {
        self.pick([true, false]) == Some(true)
    }

    /// The next run, if a branch is left.
    pub fn next(mut self) -> Option<Self> {
        self.script.resize(self.widths.len(), 0);
        while let Some((branch, width)) = self.script.pop().zip(self.widths.pop()) {
            if branch + 1 < width {
                self.script.push(branch + 1);
                return Some(Self { script: self.script, widths: Vec::new() });
            }
        }
        None
    }
}
