//! Which words become placeholders, what those stand for, and how a person lets a word through.

use asktab_analyst::{Masked, Profile, Status};
use asktab_llm::Level;
use asktab_llm::Provider::{Ollama, OpenAi};
use asktab_workspace::read_answer;
use serde_json::json;

use crate::support::desk::{Desk, rows};
use crate::support::server::{Reply, StandIn};
use crate::support::{Folder, assert_has, assert_lacks, query, saying, twins};

const STAFF: &str = "Name,Mail,Salary
Zelda Quimby,zq1984@example.org,100
Tim Cook,tc@example.org,200
Ann Okafor,ao@example.org,400
Ben Okafor,bo@example.org,800
Dan Price,dp@example.org,1600
Айгерим Сапарова,as@example.org,3200
Пётр Морозов,pm@example.org,6400
欧阳晓峰,oy@example.org,12800
Siti Rahmawati,sr@example.org,25600
";
const TOTAL: &str = "SELECT sum(Salary) FROM staff";
const NAMED: &str = "SELECT sum(Salary) FROM staff WHERE Name = $1";
const LIKE: &str = "SELECT sum(Salary) FROM staff WHERE Name LIKE '%$1%'";

fn staff() -> Folder {
    Folder::new().with("staff.csv", STAFF)
}

fn desk() -> Desk {
    Desk::new(&staff(), &["staff.csv"])
}

fn replace(desk: &mut Desk) {
    let others = Folder::new().with("staff.csv", "Name,Mail,Salary\nUma Vox,uv@example.org,7\n");
    desk.replace(&others, &["staff.csv"]);
}

#[test]
fn a_part_of_one_cell_or_a_near_word_stands_for_that_cell() {
    let cases = [
        ("salary of Quimby", "salary of $1", "Zelda Quimby", 100),
        ("salary of quimbi", "salary of $1", "Zelda Quimby", 100),
        ("Zleda Qiumby's salary", "$1 salary", "Zelda Quimby", 100),
        ("salary of cook", "salary of $1", "Tim Cook", 200),
        ("salary of okafor ben", "salary of $1", "Ben Okafor", 800),
        ("what is the salary of dan", "what is the salary of $1", "Dan Price", 1_600),
        ("salary of Price", "salary of $1", "Dan Price", 1_600),
        ("какая зарплата у сапаровой", "какая зарплата у $1", "Айгерим Сапарова", 3_200),
        ("salary of saparova", "salary of $1", "Айгерим Сапарова", 3_200),
        ("айгеримнің жалақысы қанша", "$1 жалақысы қанша", "Айгерим Сапарова", 3_200),
        ("зарплата морозова", "зарплата $1", "Пётр Морозов", 6_400),
        ("сколько платят марозову", "сколько платят $1", "Пётр Морозов", 6_400),
        ("晓峰的工资是多少", "$1 的工资是多少", "欧阳晓峰", 12_800),
        ("berapa gaji rahmawaty", "berapa gaji $1", "Siti Rahmawati", 25_600),
    ];
    for (question, sent, cell, salary) in cases {
        let mut desk = desk();
        let answer = desk.ask(question, &[NAMED]);
        assert_eq!(
            (&*desk.last_question(), rows(&answer)),
            (sent, json!([[salary]])),
            "{question}"
        );
        assert_has(&answer.notes.concat(), cell);
    }
}

#[test]
fn a_part_of_several_cells_is_looked_for_in_them() {
    for (name, salary) in [("okafor", 1_200), ("Okafur", 1_200), ("okaf", 1_200), ("'Ann'", 400)] {
        let mut desk = desk();
        assert_eq!(rows(&desk.ask(&format!("salary of {name}"), &[LIKE])), json!([[salary]]));
        assert_has(
            &desk.last_prompt(),
            "$1 is part of values of \"staff\".\"Name\": use LIKE '%$1%'",
        );
    }
}

#[test]
fn a_name_that_only_shares_words_with_cells_is_not_taken_for_one() {
    for name in ["Zelda Okafor", "zelda okafor", "Zelda Mbeki", "欧阳晓琳"] {
        let mut desk = desk();
        let answer = desk.ask(&format!("salary of {name}"), &[NAMED]);
        assert_eq!(desk.last_question(), "salary of $1");
        assert_has(&(answer.text + &answer.warnings.concat()), &format!("No row has \"{name}\""));
    }
}

#[test]
fn what_looks_like_a_name_an_address_or_an_id_is_hidden_though_no_cell_holds_it() {
    let cases = [
        ("did we pay ", "Thaddeus Mbeki", " more"),
        ("", "Mbeki", " or not"),
        ("is there a ", "Will Mbeki", ""),
        ("who uses ", "t.mbeki@mail.example", "?"),
        ("who links to ", "https://intranet.example/u/7", ""),
        ("who has ", "+7 701 555 01 42", ""),
        ("who has ", "555-0142", ""),
        ("find ", "INV-1042", ""),
        ("find ", "ab12cd", ""),
        ("find ", "0042", ""),
        ("who lives at ", "12 wendover street", ""),
        ("кто живёт на ", "улице жандосова 58", ""),
        ("сколько получает ", "Жанибек", ""),
        ("siapa yang tinggal di ", "jalan kenanga 12", ""),
        ("请问", "赵思琪", "?"),
    ];
    for (before, hidden, after) in cases {
        let mut desk = desk();
        let answer = desk.ask(&[before, hidden, after].concat(), &[&saying("decline", "<$1>")]);
        assert_eq!(desk.last_question(), format!("{before}$1{after}"));
        assert_has(&answer.text, &format!("<{hidden}>"));
    }
}

#[test]
fn a_value_past_the_limits_of_the_index_is_hidden_and_still_filters() {
    let passage = "the box came late and half of the order was missing";
    let long = format!("{}{passage}", "so ".repeat(20));
    let early: String = (0..200_010).map(|it| format!("k{it},1\n")).collect();
    let table = format!("Tag,Size\n{early}vorlax,20\n{long},300\n");
    let mut desk = Desk::new(&Folder::new().with("t.csv", table), &["t.csv"]);
    for (words, test, size) in [("vorlax", "= $1", 20), (passage, "LIKE '%$1%'", 300)] {
        let sql = format!("SELECT sum(Size) FROM t WHERE Tag {test}");
        assert_eq!(rows(&desk.ask(&format!("total size for {words}"), &[&sql])), json!([[size]]));
        assert_eq!(desk.last_question(), "total size for $1");
    }
}

#[test]
fn where_rows_stay_outside_only_ordinary_words_are_sent() {
    let early: String = (0..100_010).map(|it| format!("k{it},1\n")).collect();
    let folder = Folder::new().with("t.csv", format!("Tag,Size\n{early}vorlax,20\n"));
    let mut desk = twins::desk(&[folder.path("t.csv").display().to_string(), "--in-place".into()]);
    (desk.has_model, desk.options.resolver) = (true, false);
    let answer = desk.ask("how big is vorlax", &["SELECT sum(Size) FROM t WHERE Tag = $1"]);
    assert_eq!((&*desk.last_question(), rows(&answer)), ("how big is $1", json!([[20]])));
}

#[test]
fn an_earlier_text_is_sent_as_it_was_first_masked() {
    // Only the tables of the time can tell that "cook" is a name, and that "moolah" is none.
    let mut desk = desk();
    desk.teach("tables.staff.rules = ['never count cook']");
    let answer = desk.ask("does cook get more moolah", &[TOTAL]);
    desk.profile.examples.extend(answer.exchange());
    replace(&mut desk);
    desk.restart();
    desk.ask("who gets more", &[TOTAL]);
    let prompt = desk.last_prompt();
    assert_eq!(prompt.matches("Q: does $1 get more moolah\n").count(), 2, "{prompt}");
    assert_has(&prompt, "Rule: never count $1");
}

#[test]
fn texts_that_were_stored_unmasked_show_only_their_ordinary_words() {
    let mut desk = desk();
    replace(&mut desk);
    desk.profile = Profile::from_toml(
        r#"
        version = 1
        [[examples]]
        question = "salary of cook"
        sql = "SELECT Salary FROM staff WHERE Name = 'Tim Cook'"
        [[examples]]
        question = "salary of quimby, edited since"
        sql = "SELECT Salary FROM staff"
        masked = "salary of all"
        "#,
    )
    .unwrap();
    desk.answers.push(read_answer(include_str!("fixtures/answer-v1.json")).unwrap());
    desk.ask("the highest salary", &[TOTAL]);
    let prompt = desk.last_prompt().to_lowercase();
    assert_eq!(prompt.matches("q: salary of $").count(), 3, "{prompt}");
    ["cook", "zelda", "quimby"].iter().for_each(|it| assert_lacks(&prompt, it));
}

#[test]
fn a_rule_that_was_taken_out_is_not_exported_as_its_mask() {
    let mut desk = desk();
    desk.teach("tables.staff.rules = ['never count Quimby']");
    assert_has(&desk.profile.to_toml(), "never count ⟦Quimby⟧");
    desk.teach("tables.staff.rules = ['count all']");
    assert_lacks(&desk.profile.to_toml(), "Quimby");
}

#[test]
fn a_synonym_that_is_no_ordinary_word_still_explains_a_question() {
    let mut desk = desk();
    desk.teach(
        "[tables.staff]\nrules = ['skip vorlax']\ncolumns.Salary.synonyms = ['moolah', 'dosh']",
    );
    desk.ask("does vorlax get the most moolah", &[TOTAL]);
    assert_has(&desk.last_prompt(), "Rule: skip $1");
    assert_has(&desk.last_prompt(), "also called moolah, also called $2");
}

#[test]
fn an_allowed_word_is_sent_only_while_it_is_allowed() {
    let mut desk = desk();
    let answer = desk.ask("Gini of salary without Quimby", &[TOTAL]);
    assert_has(&answer.notes.concat(), "The model was not shown “Gini”, “Quimby”");
    desk.settings.allowed_words = vec!["gini".into(), "Zelda".into()];
    desk.ask("Gini of salary without Zelda Quimby", &[TOTAL]);
    assert_has(&desk.last_prompt(), "Q: Gini of salary without $1");
    assert_eq!(desk.last_question(), "Gini of salary without $1");
    desk.settings.allowed_words.clear();
    desk.ask("and with all", &[TOTAL]);
    assert_lacks(&desk.last_prompt(), "Gini");
}

#[test]
fn the_terminal_lets_a_word_through() {
    for (flag, is_sent) in [("", false), ("--allow-word Gini", true)] {
        let server = StandIn::new([Reply::spoken(OpenAi, &query(TOTAL))]);
        let words = format!("ask staff.csv {} {flag} -q", server.flags(OpenAi));
        assert_eq!(staff().json(&words, &["Gini of salary"])["status"], "answered");
        assert_eq!(server.received()[0].body.to_string().contains("Gini"), is_sent);
    }
}

#[test]
fn a_hidden_word_is_embedded_only_at_samples() {
    for (level, is_embedded) in [(Level::Schema, false), (Level::Samples, true)] {
        let tags = Reply::new(200, json!({"models": [{"name": "tiny"}, {"name": "embed"}]}));
        let refusal = || Reply::spoken(Ollama, &saying("decline", ""));
        let server = StandIn::new([tags, refusal(), refusal()]);
        let words = format!("ask staff.csv {} --disclose {} -q", server.flags(Ollama), level.id());
        let answer = staff().json(&words, &["total salary of Mbeki"]);
        assert_eq!(answer["status"], json!(Status::Declined));
        let sent = server.received();
        assert_eq!(sent.iter().any(|it| it.path == "/api/embed"), is_embedded);
        assert_eq!(sent.iter().any(|it| it.body.to_string().contains("Mbeki")), is_embedded);
    }
}

#[test]
fn any_text_is_masked_whole_and_its_mask_reads_back() {
    let pieces = [
        "Quimby",
        "quimbi",
        "Ann",
        "okafor",
        "晓峰",
        "王",
        "姓",
        "的",
        "сапаровой",
        "street",
        "12",
        "0",
        "2025-03-01",
        "٣",
        "½",
        "İ",
        "ß",
        "\u{301}",
        "'",
        "\"",
        "«",
        "»",
        "@",
        "-",
        "+",
        "(",
        ".",
        "$",
        "\n",
        " ",
        " ",
        " ",
        " ",
        " ",
    ];
    let (mut desk, mut random) = (desk(), oorandom::Rand32::new(7));
    desk.settings.allowed_words = vec!["ann".into(), "晓".into()];
    for _ in 0..150 {
        let mut piece = |_| pieces[random.rand_range(0..pieces.len() as u32) as usize];
        let [before, after] = [(); 2].map(|()| (0..6).map(&mut piece).collect::<String>());
        desk.answers.clear();
        let answer = desk.ask(&format!("{before} Rahmawati {after}"), &[&saying("decline", "")]);
        assert_lacks(&desk.last_prompt(), "Rahmawati");
        let masked = answer.masked.unwrap();
        assert_eq!(Masked::from(String::from(masked.clone())), masked);
    }
}

#[test]
fn a_placeholder_keeps_its_kazakh_case() {
    let folder =
        Folder::new().with("t.csv", "Қайдан,Қайда,Сома\nШымкент,Астана,5\nАстана,Шымкент,7\n");
    let mut desk = Desk::new(&folder, &["t.csv"]);
    desk.ask("Шымкенттен Астанаға қанша", &["SELECT count(*) FROM t"]);
    assert_has(&desk.last_prompt(), "$1-дан $2-ға қанша");
}
