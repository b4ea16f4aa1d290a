//! A small shop's tables, with sums worked out apart from the engine.

use super::Folder;

pub const CITIES: [&str; 3] = ["Almaty", "Astana", "Shymkent"];
pub const TOTAL_SQL: &str = "SELECT sum(Revenue) AS total FROM sales";

pub struct Sale {
    pub year: i64,
    pub month: i64,
    pub city: &'static str,
    pub revenue: i64,
}

fn sales() -> impl Iterator<Item = Sale> {
    (0..72).map(|row| Sale {
        year: 2024 + row / 36,
        month: row / 3 % 12 + 1,
        city: CITIES[row as usize % 3],
        revenue: 1_003 * (row % 3 + 1) + 7 * row,
    })
}

pub fn revenue(counts: impl Fn(&Sale) -> bool) -> i64 {
    sales().filter(counts).map(|sale| sale.revenue).sum()
}

pub fn total() -> i64 {
    revenue(|_| true)
}

pub fn revenue_in(city: &str) -> i64 {
    revenue(|sale| sale.city == city)
}

/// Holds `sales.csv` and `cities.csv`.
pub fn folder() -> Folder {
    let line = |it: Sale| format!("{}-{:02}-15,{},{}\n", it.year, it.month, it.city, it.revenue);
    Folder::new()
        .with(
            "sales.csv",
            "Date,City,Revenue\n".to_owned() + &sales().map(line).collect::<String>(),
        )
        .with("cities.csv", "City,Budget\nAlmaty,500\nAstana,300\nShymkent,200\n")
}
