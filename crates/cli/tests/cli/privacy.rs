//! Fills a table with markers, drives every flow, and looks for them in every request.

use std::collections::BTreeSet;

use asktab_analyst::{Answer, Depth, Profile, Source, Status};
use asktab_llm::Level;
use chrono::{Days, NaiveDate};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use crate::support::desk::{Desk, rows};
use crate::support::{Folder, saying};

const SEEDS: u8 = 3;
const FILES: [&str; 2] = ["orders.csv", "towns.csv"];
const TOTAL: &str = "SELECT sum(Amount) FROM orders";
const BY_MANAGER: &str = "SELECT sum(Amount) FROM orders WHERE Manager = $1";
const BY_NOTE: &str = "SELECT sum(Amount) FROM orders WHERE Note LIKE '%$1%'";

struct Order {
    day: NaiveDate,
    town: String,
    client: String,
    amount: i64,
    /// The manager's.
    given_name: String,
    surname: String,
    /// The surname with one slip, of any kind and at any place.
    misspelt: String,
    /// It ends a note that is too long for the value index.
    remark: String,
}

fn with_slip(word: &str, random: &mut TestRng) -> String {
    let mut letters: Vec<char> = word.chars().collect();
    let at = random.random_range(1..letters.len() - 1);
    match random.random_range(0..4) {
        0 => drop(letters.remove(at)),
        1 => letters.insert(at, 'u'),
        2 if letters[at] != letters[at + 1] => letters.swap(at, at + 1),
        _ => letters[at] = 'o',
    }
    letters.into_iter().collect()
}

struct Marked(Vec<Order>);

impl Marked {
    fn new(seed: u8) -> Self {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut word = |start: &str, letters: &str, end: &str| {
            let letters: Vec<char> = letters.chars().collect();
            let middle = (0..8).map(|_| letters[random.random_range(0..letters.len())]);
            format!("{start}{}{end}", middle.collect::<String>())
        };
        let towns = [(); 3].map(|()| word("Ж", "бвгдклмпрт", "нда"));
        let clients = [(); 12].map(|()| word("Z", "bcdfghkmpqvw", "x"));
        let others = [(); 12].map(|()| ["G", "S", "r"].map(|it| word(it, "bcdfghkmpqvw", "n")));
        let people = clients.into_iter().zip(others).enumerate();
        let orders = people.map(|(row, (client, [given_name, surname, remark]))| Order {
            misspelt: with_slip(&surname, &mut random),
            given_name,
            surname,
            remark,
            day: NaiveDate::from_ymd_opt(1931, 1, 1).unwrap()
                + Days::new(random.random_range(0..9_000)),
            town: towns[row % 3].clone(),
            client,
            amount: random.random_range(1_000_000..9_000_000),
        });
        Self(orders.collect())
    }

    /// The tables, without the orders before `first`.
    fn folder(&self, first: usize) -> Folder {
        let note = "-".repeat(200);
        let line =
            |Order { day, town, client, amount, given_name, surname, remark, .. }: &Order| {
                format!(
                    "{day},{town},{client},{amount},{given_name} {surname},sent {note} {remark}\n"
                )
            };
        let orders: String = self.0[first..].iter().map(line).collect();
        let towns = self.0[..3].iter().map(|it| format!("{},{}\n", it.town, it.amount));
        Folder::new()
            .with("orders.csv", format!("Date,Town,Client,Amount,Manager,Note\n{orders}"))
            .with("towns.csv", format!("Town,Budget\n{}", towns.collect::<String>()))
    }

    fn desk(&self, level: Level) -> Desk {
        Desk::new(&self.folder(0), &FILES).at(level)
    }

    /// In lower case, with their kinds. A part of a text stands for its inflections too.
    fn markers(&self) -> Vec<(&'static str, String)> {
        let mut markers = Vec::new();
        for Order { day, town, client, amount, given_name, surname, misspelt, remark } in &self.0 {
            let cells = [
                ("text", middle(town)),
                ("text", middle(client)),
                ("part", middle(given_name)),
                ("part", middle(surname)),
                ("misspelt", middle(misspelt)),
                ("unindexed", middle(remark)),
                ("number", amount.to_string()),
                ("date", day.to_string()),
                ("date", day.format("%d.%m.%Y").to_string()),
            ];
            markers.extend(cells.iter().map(|(_, cell)| ("reversed", reversed(cell))));
            markers.extend(cells);
        }
        // Minima and maxima are cells, and so are listed already.
        for town in self.0[..3].iter().map(|it| Some(&it.town)).chain([None]) {
            let group = self.0.iter().filter(|it| town.is_none_or(|town| it.town == *town));
            let (count, sum) = group.fold((0, 0), |(count, sum), it| (count + 1, sum + it.amount));
            markers.extend([("sum", sum.to_string()), ("mean", (sum / count).to_string())]);
        }
        markers
    }

    /// The kinds of marker that were sent, each with a request that holds one.
    fn leaks(&self, desk: &Desk) -> Vec<(&'static str, String)> {
        let markers = self.markers();
        let mut leaks = Vec::new();
        for request in desk.script.sent.borrow().iter() {
            let sent = format!("{:?}", request.ledger_entry()).to_lowercase();
            let found = markers.iter().filter(|(_, marker)| sent.contains(marker));
            leaks.extend(found.map(|(kind, marker)| (*kind, format!("{marker} in {sent}"))));
        }
        leaks
    }
}

fn middle(text: &str) -> String {
    text.chars().skip(1).take(8).collect()
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

/// Asks with a script that must end in an answer, so that no flow is skipped unnoticed.
#[track_caller]
fn answer(desk: &mut Desk, question: &str, replies: &[&str]) {
    let answer = desk.ask(question, replies);
    assert_eq!(answer.status, Status::Answered, "{answer:#?}");
}

fn name_values(desk: &mut Desk, Order { day, town, client, amount, .. }: &Order) {
    answer(desk, "how are we doing", &[TOTAL]);
    let inflected = format!("{}е", town.strip_suffix('а').unwrap());
    for words in [town, &inflected, &town.to_uppercase(), &format!("«{}»", town.to_lowercase())] {
        answer(desk, &format!("как дела в {words}?"), &[&format!("{TOTAL} WHERE Town = $1")]);
    }
    let filters = format!("{TOTAL} WHERE Client = $1");
    for day in [day.to_string(), day.format("%d.%m.%Y").to_string()] {
        answer(desk, &format!("did {client} pay {amount} on {day}"), &[&filters]);
    }
    answer(desk, &format!("{}and {client}", "so, ".repeat(380)), &[TOTAL]);
}

fn follow_up(desk: &mut Desk, Order { day, town, client, amount, .. }: &Order) {
    desk.options.resolver = true;
    let resolved = desk.ask(&format!("total amount in {town} on {day}"), &[]);
    assert_eq!((resolved.status, resolved.source), (Status::Answered, Some(Source::Resolver)));
    answer(desk, "is that unusual", &[TOTAL]);
    answer(desk, &format!("only {town}"), &[&format!("{TOTAL} WHERE Town = $1")]);
    let (part, backwards) = (middle(client), reversed(client));
    let written = format!(
        "WITH \"{town}\" AS (SELECT * FROM orders) \
         SELECT sum(Amount) AS \"{client}\", max(Amount) - {amount} AS \"{amount}\", \
         to_char(min(Date), '{part} %Y'), max(Date) + INTERVAL '{amount} seconds' -- {client}\n\
         FROM \"{town}\" AS {part} WHERE Client LIKE '%{part}%' OR reverse(Client) = '{backwards}' \
         OR Amount IN ({amount}, {amount}.5, -{amount}) OR Date = DATE '{day}' OR Date > '{day}'"
    );
    let edited = desk.run_sql(&written);
    assert_eq!(edited.status, Status::Answered, "{}", edited.text);
    answer(desk, "now by month", &[TOTAL]);
    answer(desk, &written, &[]);
    answer(desk, "now by month", &[TOTAL]);
    desk.options.resolver = false;
}

fn use_a_profile(desk: &mut Desk, Order { day, town, client, amount, .. }: &Order) {
    let preamble = "and so on ".repeat(90);
    let profile = format!(
        r#"
        [tables.orders]
        description = "Orders since {day}, mostly of {town}"
        rules = ["Leave out {client}", "An amount of {amount} is a typo", "{preamble} {client}"]
        columns.Client = {{ description = "Such as {client}", synonyms = ["{client} and others"] }}
        [[examples]]
        question = "usual amount of {client} under {amount}"
        sql = "SELECT avg(Amount) AS {client} FROM orders WHERE Amount < {amount} AND Date <> '{day}'"
        "#
    );
    desk.profile = Profile::from_toml(&profile).unwrap();
    answer(desk, "usual amount", &[TOTAL]);
    assert!(
        ["Rule: Leave out $", "# Confirmed examples"]
            .iter()
            .all(|it| desk.last_prompt().contains(it))
    );
}

fn fail_and_recover(desk: &mut Desk, Order { client, .. }: &Order) {
    let failing = [
        "SELECT CAST(Client AS INT) FROM orders",
        "SELECT CAST(upper(reverse(Client)) AS DATE) FROM orders",
        "SELECT CAST('x' || sum(Amount) AS INT) FROM orders",
        "SELECT CAST('x' || min(Date) AS INT) FROM orders",
        "SELECT Amount * 9223372036854775807 FROM orders",
        "SELECT Client, sum(Amount) FROM orders GROUP BY Town",
        "SELECT sqrt(Date) FROM orders WHERE Client = $1",
        "SELECT date_trunc($1, Date) FROM orders",
        "SELECT Amount FROM orders WHERE Amount = $1",
        "SELECT ARRAY[$1, '%$1%'] FROM orders",
        "SELECT Date AT TIME ZONE $1 FROM orders",
        "SELECT Amount FROM orders WHERE Client ~ ('(' || $1)",
    ];
    for three in failing.chunks(3) {
        answer(desk, &format!("what of {client}"), &[three, &[TOTAL]].concat());
    }
    let multiplied = "SELECT sum(Budget) FROM towns JOIN orders ON towns.Town = orders.Town";
    let merged = "SELECT month(Date), sum(Amount) FROM orders GROUP BY 1";
    answer(desk, "budget", &["prose", multiplied, multiplied]);
    answer(desk, "monthly amount", &["SELECT 1", merged, merged]);
}

fn vote_and_self_check(desk: &mut Desk, _: &Order) {
    let figures = "SELECT Town, sum(Amount), avg(Amount), min(Date), reverse(max(Client)) FROM orders GROUP BY 1";
    (desk.options.candidates, desk.options.self_check) = (3, Some(true));
    answer(desk, "figures of each town", &[figures, TOTAL, figures, figures]);
    (desk.options.candidates, desk.options.self_check) = (1, None);
}

fn ask_back(desk: &mut Desk, Order { town, client, amount, .. }: &Order) {
    let asked =
        desk.ask(&format!("{client} or {amount}"), &[&saying("ask", "Do you mean $1 or $2?")]);
    assert!(asked.text.contains(client));
    answer(desk, &format!("the one in {town}"), &[TOTAL]);
    let absent = desk.ask(&format!("like {client}"), &[&format!("{TOTAL} WHERE Client = '$1%'")]);
    assert_eq!(absent.choices[0].label(), client);
    assert_eq!(desk.choose_first(&absent).status, Status::Answered);
    answer(desk, "and the year before", &[TOTAL]);
}

fn name_parts(desk: &mut Desk, order: &Order) {
    let Order { amount, given_name, surname, misspelt, remark, .. } = order;
    let (swapped, half_wrong) =
        (format!("{surname} {given_name}"), format!("{given_name} {misspelt}"));
    for name in [surname, given_name, misspelt, &swapped, &half_wrong, &format!("{surname}'s")] {
        for name in [name.clone(), name.to_lowercase()] {
            let found = desk.ask(&format!("total amount of {name}"), &[BY_MANAGER]);
            assert_eq!(rows(&found), json!([[amount]]), "{name}");
        }
    }
    let found = desk.ask(&format!("total amount for {remark}"), &[BY_NOTE]);
    assert_eq!(rows(&found), json!([[amount]]));
}

fn drive(marked: &Marked, level: Level) -> Desk {
    let mut desk = marked.desk(level);
    let flows =
        [name_values, follow_up, fail_and_recover, vote_and_self_check, ask_back, use_a_profile];
    flows.iter().zip(&marked.0).for_each(|(flow, order)| flow(&mut desk, order));
    // At `samples` these words go as they are typed, and so have no placeholder.
    if level == Level::Schema {
        name_parts(&mut desk, &marked.0[flows.len()]);
    }
    desk
}

#[test]
fn no_marker_is_sent_at_schema() {
    for seed in 0..SEEDS {
        let marked = Marked::new(seed);
        assert_eq!(marked.leaks(&drive(&marked, Level::Schema)).first(), None, "seed {seed}");
    }
}

/// What can become of the first order's cells, and of what was said about them.
#[derive(Debug, Clone, Copy)]
enum Event {
    Replace,
    Merge,
    Restart,
    /// A restart from what was stored before texts were kept masked.
    Upgrade,
}

impl Event {
    fn befall(self, desk: &mut Desk, marked: &Marked) {
        let full_name = |it: &Order| format!("{} {}", it.given_name, it.surname);
        match self {
            Self::Replace => desk.replace(&marked.folder(1), &FILES),
            Self::Merge => {
                let [own, other] = [0, 1].map(|it| full_name(&marked.0[it]));
                desk.options.resolver = true;
                let merged = desk.ask(&format!("merge \"{own}\" into \"{other}\""), &[]);
                assert!(merged.step_sql.is_some(), "{merged:#?}");
                desk.options.resolver = false;
            }
            Self::Restart => desk.restart(),
            Self::Upgrade => {
                desk.answers.iter_mut().for_each(|it| it.masked = None);
                let stored = desk.profile.to_toml();
                let older = stored.lines().filter(|it| !it.starts_with("masked = "));
                desk.profile = Profile::from_toml(&Vec::from_iter(older).join("\n")).unwrap();
                desk.restart();
            }
        }
    }
}

#[test]
fn no_marker_is_sent_once_its_cell_has_left_the_table() {
    use Event::{Merge, Replace, Restart, Upgrade};
    let histories: [&[Event]; 6] = [
        &[Replace],
        &[Merge],
        &[Restart, Replace, Restart],
        &[Merge, Restart, Replace],
        &[Upgrade, Replace],
        &[Merge, Upgrade],
    ];
    for (seed, events) in (0..).zip(histories.repeat(SEEDS.into())) {
        let marked = Marked::new(seed);
        let Order { client, given_name, surname, misspelt, remark, .. } = &marked.0[0];
        let mut desk = marked.desk(Level::Schema);
        let spell = |it: &str| if seed / 6 == 1 { it.to_owned() } else { it.to_lowercase() };
        let [name, surname, misspelt, client] =
            [&format!("{given_name} {surname}"), surname, misspelt, client].map(|it| spell(it));
        desk.teach(&format!("tables.orders.rules = ['leave out {surname} and {client}']"));

        (desk.has_model, desk.options.resolver) = (false, true);
        answer(&mut desk, &format!("total amount for {client}"), &[]);
        (desk.has_model, desk.options.resolver) = (true, false);
        answer(&mut desk, &format!("total amount of {name} or {remark}"), &[BY_MANAGER]);
        answer(&mut desk, &format!("total amount of {misspelt}, not {surname}"), &[TOTAL]);
        desk.profile.examples.extend(desk.answers.iter().filter_map(Answer::exchange));
        desk.ask(&format!("total for {surname}"), &[&saying("ask", "Of $1?")]);

        events.iter().for_each(|event| event.befall(&mut desk, &marked));
        answer(&mut desk, "total amount", &[TOTAL]);
        let prompt = desk.last_prompt();
        assert_eq!(prompt.matches("Q: total amount").count(), 6, "{prompt}");
        assert!(prompt.contains("Rule: leave out $"), "{prompt}");
        answer(&mut desk, &format!("total amount of {surname} again"), &[TOTAL]);
        desk.options.depth = Depth::Deep;
        desk.options.steps = 1;
        desk.ask(&format!("total amount of {misspelt} in depth"), &["prose"]);
        assert_eq!(marked.leaks(&desk).first(), None, "seed {seed}, {events:?}");
    }
}

#[test]
fn the_same_flows_send_every_kind_of_marker_at_samples_and_none_once_it_is_lowered() {
    let marked = Marked::new(0);
    let mut desk = drive(&marked, Level::Samples);
    let Order { misspelt, remark, .. } = &marked.0[7];
    answer(&mut desk, &format!("total amount of {misspelt} for {remark}"), &[TOTAL]);
    let kinds: BTreeSet<&str> = marked.leaks(&desk).into_iter().map(|(kind, _)| kind).collect();
    let all =
        ["date", "mean", "misspelt", "number", "part", "reversed", "sum", "text", "unindexed"];
    assert_eq!(kinds, all.into());

    // A model that has seen cells writes them into its queries.
    let Order { day, client, amount, .. } = &marked.0[0];
    let seen =
        format!("{TOTAL} WHERE Client = '{client}' AND Amount = {amount} AND Date = '{day}'");
    answer(&mut desk, "the first order", &[&seen]);
    let mut desk = desk.at(Level::Schema);
    desk.script.sent.take();
    answer(&mut desk, "and the next", &[TOTAL]);
    assert_eq!(marked.leaks(&desk).first(), None);
}
