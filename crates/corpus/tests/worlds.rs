use std::process::Command;

fn check(world: &str) -> (bool, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), world).unwrap();
    let program = env!("CARGO_BIN_EXE_asktab-corpus");
    let output = Command::new(program).arg("check").arg(file.path()).output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

fn example() -> &'static str {
    include_str!("../../../training/corpus/README.md").split("```").nth(1).unwrap()["text".len()..]
        .trim()
}

#[test]
fn the_example_in_the_format_passes() {
    assert_eq!(check(example()), (true, "4 questions in 1 worlds\n".to_owned()));
}

#[test]
fn a_missing_column_or_cell_is_named_with_its_line() {
    let faulty = format!("{}\nen a\n= sum(Rent)\nen b\n= count() where Shop = 'Bath'\n", example());
    let (passes, printed) = check(&faulty);
    assert!(!passes);
    assert!(printed.contains(":19: sum(Rent): in `Rent`: UnknownColumn"), "{printed}");
    assert!(
        printed.contains(":21: count() where Shop = 'Bath': Shop has no cell 'Bath'"),
        "{printed}"
    );
}
