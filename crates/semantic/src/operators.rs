//! The operators that formulas, intents and queries share.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Divide,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aggregate {
    Sum,
    Average,
    Median,
    Minimum,
    Maximum,
    Deviation,
    Percentile(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparator {
    Equal,
    Unequal,
    Greater,
    AtLeast,
    Less,
    AtMost,
}

impl Operator {
    /// The unit of the result, from those of the two sides.
    pub fn unit(self, [left, right]: [Option<String>; 2]) -> Option<String> {
        match self {
            Self::Plus | Self::Minus => left.filter(|it| Some(it) == right.as_ref()),
            Self::Times => left.xor(right),
            Self::Divide => left.filter(|_| right.is_none()),
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Times => "*",
            Self::Divide => "/",
        }
    }
}

impl Comparator {
    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Greater => Self::AtMost,
            Self::AtMost => Self::Greater,
            Self::Less => Self::AtLeast,
            Self::AtLeast => Self::Less,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Unequal => "<>",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::Less => "<",
            Self::AtMost => "<=",
        }
    }
}
