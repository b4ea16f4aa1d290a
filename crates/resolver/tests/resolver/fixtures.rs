//! Catalogs as the engine would profile them, and a fixed today.

use asktab_protocol::{
    Catalog, Column, ColumnRef, ColumnStats, ColumnType, Distribution, Link, Table, Value,
};
use asktab_resolver::{Context, Intent, Plan, Resolution, resolve};
use asktab_text::ValueIndex;
use chrono::NaiveDate;

pub const NAMES: [&str; 9] =
    ["sales", "продажи", "movies", "staff", "shop", "expenses", "bank", "stock", "kennel"];
const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 8, 12).unwrap();

pub struct Fixture {
    pub catalog: Catalog,
    index: ValueIndex,
}

impl Fixture {
    pub fn named(name: &str) -> Self {
        match name {
            "sales" => Self::of(vec![sales()]),
            "продажи" => Self::of(vec![russian_sales()]),
            "movies" => Self::of(vec![movies()]),
            "staff" => Self::of(vec![staff()]),
            "shop" => shop(),
            "expenses" => Self::of(vec![expenses()]),
            "bank" => Self::of(vec![bank()]),
            "stock" => Self::of(vec![stock()]),
            "kennel" => kennel(),
            _ => panic!("no fixture `{name}`"),
        }
    }

    pub fn of(tables: Vec<Table>) -> Self {
        let mut index = ValueIndex::default();
        for table in &tables {
            for column in &table.columns {
                if let Distribution::Top(values) = &column.stats.distribution {
                    let at = ColumnRef::new(&table.name, &column.name);
                    index.add_column(at, values.iter().map(|(value, _)| value.as_str()));
                }
            }
        }
        Self { catalog: Catalog { documents: Vec::new(), tables, links: Vec::new() }, index }
    }

    pub fn with<T>(
        &self,
        question: &str,
        previous: Option<&Intent>,
        act: fn(&str, &Context) -> T,
    ) -> T {
        let matches = self.index.find(question);
        act(
            question,
            &Context { catalog: &self.catalog, matches: &matches, today: TODAY, previous },
        )
    }

    pub fn ask(&self, question: &str) -> Resolution {
        self.with(question, None, resolve)
    }

    pub fn plan(&self, question: &str) -> Plan {
        match self.ask(question) {
            Resolution::Understood(plan) => plan,
            other => panic!("{question}: {other:#?}"),
        }
    }
}

pub fn table(name: &str, row_count: u64, mut columns: Vec<Column>) -> Table {
    for column in &mut columns {
        column.stats.unique = column.stats.distinct == Some(row_count);
    }
    Table { name: name.to_owned(), row_count, columns, ..Table::default() }
}

fn column(name: &str, kind: ColumnType, stats: ColumnStats) -> Column {
    Column { name: name.to_owned(), kind, stats, ..Column::default() }
}

/// `values` are some of the `distinct` values.
pub fn text(name: &str, distinct: u64, values: &str) -> Column {
    let distribution = Distribution::Top(values.split(", ").map(|it| (it.to_owned(), 1)).collect());
    column(
        name,
        ColumnType::Text,
        ColumnStats { distinct: Some(distinct), distribution, ..ColumnStats::default() },
    )
}

pub fn number(name: &str, distinct: u64, min: i64, max: i64) -> Column {
    let (distinct, min, max) = (Some(distinct), Value::Int(min), Value::Int(max));
    column(
        name,
        ColumnType::Number,
        ColumnStats { distinct, min, max, whole: true, ..ColumnStats::default() },
    )
}

fn date(name: &str, first: &str, last: &str) -> Column {
    let stats = ColumnStats { min: first.into(), max: last.into(), ..ColumnStats::default() };
    column(name, ColumnType::Date, stats)
}

fn with_blanks(mut column: Column) -> Column {
    column.stats.blanks = 3;
    column
}

fn retail(name: &str, headers: [&str; 11], values: [&str; 5]) -> Table {
    let columns = vec![
        date(headers[0], "2024-08-01", "2026-07-31"),
        text(headers[1], 16_000, "R-100001, R-100002"),
        text(headers[2], 4, values[0]),
        text(headers[3], 7, values[1]),
        text(headers[4], 5, values[2]),
        text(headers[5], 16, values[3]),
        text(headers[6], 3, values[4]),
        number(headers[7], 11, 1, 400),
        number(headers[8], 1_500, 810, 35_840),
        number(headers[9], 4_000, 810, 2_400_000),
        number(headers[10], 9_000, 702, 1_700_000),
    ];
    table(name, 23_000, columns)
}

fn sales() -> Table {
    retail(
        "sales",
        [
            "Date", "Receipt", "City", "Store", "Category", "Product", "Payment", "Quantity",
            "Price", "Revenue", "Cost",
        ],
        [
            "Almaty, Astana, Shymkent, Karaganda",
            "Alatau, Medeu, Esil, Baiterek, Ordabasy, Turan, Saryarka",
            "Electronics, Clothing, Homeware, Groceries, Cosmetics",
            "Headphones, Jacket, Frying pan, Coffee, Tea, Honey, Face cream",
            "Card, QR, Cash",
        ],
    )
}

fn russian_sales() -> Table {
    retail(
        "продажи",
        [
            "Дата",
            "Чек",
            "Город",
            "Магазин",
            "Категория",
            "Товар",
            "Оплата",
            "Количество",
            "Цена",
            "Выручка",
            "Себестоимость",
        ],
        [
            "Алматы, Астана, Шымкент, Караганда",
            "Алатау, Медеу, Есиль, Байтерек, Ордабасы, Туран, Сарыарка",
            "Электроника, Одежда, Посуда, Бакалея, Косметика",
            "Наушники, Куртка, Сковорода, Кофе, Чай, Мёд, Крем для лица",
            "Карта, QR, Наличные",
        ],
    )
}

fn movies() -> Table {
    let columns = vec![
        text("Title", 700, "Titanic, Top Gun, The Count, In Time, It, 300"),
        number("Worldwide Gross", 700, 0, 2_000_000_000),
        number("Production Budget", 150, 7_000, 300_000_000),
        number("Release Year", 14, 1996, 2009),
        text("Content Rating", 4, "G, PG, PG-13, R"),
        number("Running Time", 90, 70, 201),
        text("Major Genre", 10, "Action, Comedy, Romantic Comedy, Drama, Horror, Fantasy"),
        text("Creative Type", 8, "Fantasy, Science Fiction, Dramatization"),
        number("Rotten Tomatoes Rating", 99, 1, 100),
        with_blanks(number("IMDB Rating", 60, 1, 9)),
    ];
    table("movies", 709, columns)
}

fn staff() -> Table {
    let columns = vec![
        number("EmployeeID", 300, 1, 300),
        text("Name", 300, "Ann O'Neil, Bob Grant"),
        with_blanks(text("Department", 5, "Sales, IT, Finance")),
        text("State", 6, "IN, OR, ME, TX"),
        text("Grade", 3, "A, B, C"),
        number("Age", 40, 20, 64),
        number("Salary", 200, 30_000, 200_000),
        number("Widgets", 200, 0, 900),
        text("Remote", 2, "Yes, No"),
        with_blanks(text("Email", 297, "ann@example.com")),
        date("Hire Date", "2015-01-05", "2026-06-30"),
        date("Review Date", "2025-01-05", "2026-06-30"),
    ];
    table("employees", 300, columns)
}

fn shop() -> Fixture {
    let orders = vec![
        number("order_id", 900, 1, 900),
        number("customer_id", 80, 1, 100),
        number("product_id", 20, 1, 20),
        date("order_date", "2025-01-01", "2025-12-31"),
        number("quantity", 9, 1, 9),
        text("status", 3, "shipped, cancelled, returned"),
    ];
    let customers = vec![
        number("id", 100, 1, 100),
        text("name", 98, "Acme, Globex"),
        text("country", 9, "France, Japan"),
        number("budget", 70, 100, 9_000),
    ];
    let products = vec![
        number("id", 20, 1, 20),
        text("name", 20, "Lamp, Desk"),
        text("category", 4, "Lighting, Furniture"),
        number("price", 18, 5, 900),
    ];
    let tables =
        [("orders", 2_000, orders), ("customers", 100, customers), ("products", 20, products)];
    let mut fixture =
        Fixture::of(tables.map(|(name, rows, columns)| table(name, rows, columns)).into());
    let link = |key, to| Link { from: ColumnRef::new("orders", key), to: ColumnRef::new(to, "id") };
    fixture.catalog.links = vec![link("customer_id", "customers"), link("product_id", "products")];
    fixture
}

fn expenses() -> Table {
    let columns = vec![
        date("paid_on", "2025-01-01", "2026-07-31"),
        text("vendor", 12, "Skyways, Paperworks"),
        text("expense_category", 5, "Travel, Rent"),
        number("amount_usd", 280, 4, 5_000),
        number("miles", 90, 0, 700),
    ];
    table("expenses", 300, columns)
}

fn bank() -> Table {
    let columns = vec![
        date("Date", "2026-01-01", "2026-07-31"),
        text("Payee", 30, "Bakery, Landlord"),
        number("Amount", 180, -900, 2_000),
    ];
    table("movements", 200, columns)
}

fn stock() -> Table {
    let columns = vec![
        text("Item Name", 40, "Rake, Spade"),
        text("Category", 3, "Garden, Paint"),
        number("Units In Stock", 35, 0, 200),
        number("Unit Cost", 30, 1, 50),
    ];
    table("inventory", 40, columns)
}

/// Champions are some of the dogs, so the two look each other up. No link is known for `Breed`.
fn kennel() -> Fixture {
    let owners = vec![
        number("owner_id", 30, 1, 30),
        text("name", 30, "Mira Holt"),
        text("town", 4, "Derry, Cork"),
        number("age", 25, 19, 80),
    ];
    let dogs = vec![
        number("dog_id", 60, 1, 60),
        number("owner_id", 26, 1, 30),
        number("Breed", 8, 1, 8),
        text("name", 60, "Biscuit"),
        text("colour", 4, "black, brindle"),
        text("coat", 3, "wiry, smooth"),
        number("dog_age", 14, 1, 14),
        date("birth_date", "2012-01-01", "2025-12-31"),
    ];
    let champions = vec![
        number("dog_id", 50, 1, 60),
        number("score", 40, 50, 100),
        number("Average", 30, 50, 100),
    ];
    let breeds = vec![number("ref", 8, 1, 8), text("pedigree", 8, "Beagle")];
    let tables = [
        ("owners", 30, owners),
        ("dogs", 60, dogs),
        ("champions", 50, champions),
        ("breeds", 8, breeds),
    ];
    let mut fixture =
        Fixture::of(tables.map(|(name, rows, columns)| table(name, rows, columns)).into());
    let link =
        |from, to, key| Link { from: ColumnRef::new(from, key), to: ColumnRef::new(to, key) };
    fixture.catalog.links = vec![
        link("dogs", "owners", "owner_id"),
        link("champions", "dogs", "dog_id"),
        link("dogs", "champions", "dog_id"),
    ];
    fixture
}
