//! The chain's stores, goods and calendar. Prices are in tenge.

use std::ops::RangeInclusive;

/// In English and in Russian.
pub type Name = [&'static str; 2];

pub const HEADERS: Name = [
    "Date,Receipt,City,Store,Category,Product,Payment,Quantity,Price,Revenue,Cost",
    "Дата,Чек,Город,Магазин,Категория,Товар,Оплата,Количество,Цена,Выручка,Себестоимость",
];

pub struct Store {
    pub name: Name,
    pub city: Name,
    pub size: f64,
    pub yearly_growth: f64,
}

const ALMATY: Name = ["Almaty", "Алматы"];
const ASTANA: Name = ["Astana", "Астана"];
const SHYMKENT: Name = ["Shymkent", "Шымкент"];
const KARAGANDA: Name = ["Karaganda", "Караганда"];

pub const STORES: [Store; 7] = [
    Store { name: ["Alatau", "Алатау"], city: ALMATY, size: 1.45, yearly_growth: 0.04 },
    Store { name: ["Medeu", "Медеу"], city: ALMATY, size: 1.1, yearly_growth: 0.0 },
    Store { name: ["Esil", "Есиль"], city: ASTANA, size: 1.15, yearly_growth: 0.3 },
    Store { name: ["Baiterek", "Байтерек"], city: ASTANA, size: 1.0, yearly_growth: -0.05 },
    Store {
        name: ["Ordabasy", "Ордабасы"], city: SHYMKENT, size: 0.85, yearly_growth: 0.08
    },
    Store { name: ["Turan", "Туран"], city: SHYMKENT, size: 0.65, yearly_growth: 0.0 },
    Store {
        name: ["Saryarka", "Сарыарка"], city: KARAGANDA, size: 0.8, yearly_growth: -0.35
    },
];

pub struct Category {
    pub name: Name,
    pub cost_share: f64,
    pub cost_rise_in_2026: f64,
    pub most_per_line: u32,
}

const fn category(name: Name, cost_share: f64, cost_rise_in_2026: f64, most: u32) -> Category {
    Category { name, cost_share, cost_rise_in_2026, most_per_line: most }
}

pub const CATEGORIES: [Category; 5] = [
    category(["Electronics", "Электроника"], 0.72, 0.2, 2),
    category(["Clothing", "Одежда"], 0.55, 0.02, 3),
    category(["Homeware", "Посуда"], 0.6, 0.02, 4),
    category(["Groceries", "Бакалея"], 0.78, 0.03, 8),
    category(["Cosmetics", "Косметика"], 0.58, 0.0, 4),
];

pub struct Product {
    pub name: Name,
    pub category: usize,
    pub price: f64,
}

pub const PRODUCTS: [Product; 16] = [
    Product { name: ["Headphones", "Наушники"], category: 0, price: 24_000.0 },
    Product { name: ["Speaker", "Колонка"], category: 0, price: 32_000.0 },
    Product { name: ["Charger", "Зарядка"], category: 0, price: 7_500.0 },
    Product { name: ["Jacket", "Куртка"], category: 1, price: 21_000.0 },
    Product { name: ["Jeans", "Джинсы"], category: 1, price: 13_000.0 },
    Product { name: ["Scarf", "Шарф"], category: 1, price: 4_800.0 },
    Product { name: ["Frying pan", "Сковорода"], category: 2, price: 9_500.0 },
    Product { name: ["Teapot", "Заварник"], category: 2, price: 5_600.0 },
    Product { name: ["Bowl", "Пиала"], category: 2, price: 1_400.0 },
    Product { name: ["Coffee", "Кофе"], category: 3, price: 3_900.0 },
    Product { name: ["Tea", "Чай"], category: 3, price: 1_600.0 },
    Product { name: ["Honey", "Мёд"], category: 3, price: 3_200.0 },
    Product { name: ["Chocolate", "Шоколад"], category: 3, price: 900.0 },
    Product { name: ["Shampoo", "Шампунь"], category: 4, price: 2_300.0 },
    Product { name: ["Face cream", "Крем для лица"], category: 4, price: 6_200.0 },
    Product { name: ["Perfume", "Духи"], category: 4, price: 15_000.0 },
];

const CARD: Name = ["Card", "Карта"];
const QR: Name = ["QR", "QR"];

/// Repeated in proportion to their use.
pub const PAYMENTS: [Name; 5] = [CARD, CARD, QR, QR, ["Cash", "Наличные"]];

pub const MONTH_DEMAND: [f64; 12] =
    [0.8, 0.85, 1.1, 0.95, 1.0, 0.92, 0.9, 1.05, 1.0, 0.98, 1.1, 1.45];

pub struct Event {
    /// By their English names.
    pub stores: &'static [&'static str],
    pub days: RangeInclusive<(i32, u32, u32)>,
    pub demand: f64,
}

pub const EVENTS: [Event; 3] = [
    // Closed for repairs.
    Event { stores: &["Medeu"], days: (2025, 4, 7)..=(2025, 4, 20), demand: 0.0 },
    // A city-wide sale.
    Event { stores: &["Ordabasy", "Turan"], days: (2025, 9, 15)..=(2025, 9, 21), demand: 3.5 },
    // A blizzard.
    Event { stores: &["Esil", "Baiterek"], days: (2026, 2, 9)..=(2026, 2, 15), demand: 0.2 },
];
