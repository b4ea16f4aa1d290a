use asktab_documents::{Unreadable, read};
use asktab_protocol::{DocumentText, Passage};

const RATES: &str =
    "City,Nightly limit,Meals\nAlmaty,42000,9000\nAstana,39000,8500\nShymkent,27000,7000\n";

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/fixtures/{name}")).unwrap()
}

/// The passages, and each table as CSV.
fn parts(name: &str, bytes: &[u8]) -> (Vec<Passage>, Vec<String>) {
    let mut contents = read(name, bytes).unwrap().into_iter().map(|it| it.content);
    let text: DocumentText = serde_json::from_str(&contents.next().unwrap()).unwrap();
    (text.passages, contents.collect())
}

fn holding<'a>(passages: &'a [Passage], words: &str) -> &'a Passage {
    passages.iter().find(|it| it.text.contains(words)).unwrap_or_else(|| panic!("{passages:#?}"))
}

#[test]
fn each_format_gives_the_same_passages_and_table() {
    for name in ["travel.md", "travel.docx", "travel-ruled.pdf", "travel-aligned.pdf"] {
        let (passages, tables) = parts(name, &fixture(name));
        let receipts = holding(
            &passages,
            "within ten working days of the return, or the advance is taken from the next salary",
        );
        assert_eq!(receipts.heading.as_deref(), Some("Receipts"), "{name}");
        assert_eq!(receipts.page, name.ends_with(".pdf").then_some(2), "{name}");
        holding(&passages, "Такси оплачивается только ночью");
        assert_eq!(tables, [RATES], "{name}");
    }
}

#[test]
fn a_table_that_runs_over_pages_is_one() {
    let rows: String = (1..=90).map(|it| format!("Item {it},{}\n", 3 * it)).collect();
    assert_eq!(parts("long.pdf", &fixture("long-table.pdf")).1, [format!("Name,Count\n{rows}")]);
}

#[test]
fn text_is_read_as_people_save_it() {
    let text =
        "Возврат\r\n\r\nТовар можно вернуть в течение четырнадцати дней, если сохранился чек.\r\n";
    let utf16: Vec<u8> =
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let expected = Passage {
        page: None,
        heading: Some("Возврат".into()),
        text: text.lines().last().unwrap().into(),
    };
    for bytes in [text.as_bytes(), &encoding_rs::WINDOWS_1251.encode(text).0, &utf16] {
        assert_eq!(parts("a.txt", bytes).0, std::slice::from_ref(&expected));
    }
}

#[test]
fn a_long_paragraph_is_cut_and_loses_no_word() {
    let text = String::from_iter((0..900).map(|it| format!("Word{it} follows. ")));
    let passages = parts("a.txt", text.as_bytes()).0;
    assert!(passages.len() > 5);
    assert_eq!(Vec::from_iter(passages.into_iter().map(|it| it.text)).join(" "), text.trim());
}

#[test]
fn what_cannot_be_read_says_why() {
    assert_eq!(read("a.pdf", &fixture("scanned.pdf")), Err(Unreadable::Scanned));
    assert_eq!(read("a.pdf", &fixture("encrypted.pdf")), Err(Unreadable::Encrypted));
    assert_eq!(read("a.md", b" \n"), Err(Unreadable::Empty));
    for name in ["travel-ruled.pdf", "travel.docx"] {
        assert!(matches!(read(name, &fixture(name)[..300]), Err(Unreadable::Damaged(_))), "{name}");
    }
}
