//! Any text as LaTeX that prints it, and the preamble that its letters need.

use std::collections::BTreeSet;

/// A longer word may break anywhere, or it would run off the page.
const LONGEST_WORD: usize = 28;

fn is_chinese(letter: char) -> bool {
    matches!(letter, '\u{3001}'..='\u{303f}' | '\u{4e00}'..='\u{9fa5}' | '\u{ff01}'..='\u{ff5e}')
}

pub fn escaped(text: &str) -> String {
    let (mut out, mut unbroken) = (String::new(), 0);
    let letters: Vec<char> = text.chars().collect();
    for run in letters.chunk_by(|a, b| is_chinese(*a) && is_chinese(*b)) {
        let letter = run[0];
        unbroken = if letter == ' ' || is_chinese(letter) { 0 } else { unbroken + 1 };
        if unbroken > LONGEST_WORD {
            out += "\\allowbreak{}";
        }
        match letter {
            _ if is_chinese(letter) => {
                // A line never starts with punctuation.
                let pieces = run.chunk_by(|_, next| !next.is_alphanumeric()).map(String::from_iter);
                out += &format!("\\zh{{{}}}", Vec::from_iter(pieces).join("\\zhbreak "));
            }
            '\\' => out += "\\textbackslash{}",
            '~' => out += "\\textasciitilde{}",
            '^' => out += "\\textasciicircum{}",
            '"' => out += "\\textquotedbl{}",
            '\'' => out += "\\textquotesingle{}",
            '`' => out += "\\textasciigrave{}",
            '_' => out += "\\_\\allowbreak{}",
            '#' | '$' | '%' | '&' | '{' | '}' => out.extend(['\\', letter]),
            // A command before it would take it for an argument.
            '[' | '*' => out.extend(['{', letter, '}']),
            // Two of these would join into another sign.
            '-' | '<' | '>' | ',' if out.ends_with(letter) => {
                out.extend("\\kern0pt ".chars().chain([letter]))
            }
            '\u{a0}' | '\u{202f}' => out.push('~'),
            _ if letter.is_control() || letter.is_whitespace() => out.push(' '),
            '\u{c0}'..='\u{24f}' => out += &format!("\\latin{{{letter}}}"),
            _ => out.push(letter),
        }
    }
    out
}

/// pdfLaTeX stops at a letter that it has no font for, so each gets a stand-in where needed.
pub fn preamble(body: &str) -> String {
    let letters: BTreeSet<char> = body.chars().filter(|it| !it.is_ascii()).collect();
    let stand_in = |letter: &char| {
        let text = match letter {
            '₸' => "KZT".to_owned(),
            '₽' => "RUB".to_owned(),
            '₹' => "INR".to_owned(),
            '−' => "\\textminus{}".to_owned(),
            _ => format!("{{[}}U+{:04X}]", u32::from(*letter)),
        };
        format!("  \\standin{{{letter}}}{{{:04X}}}{{{text}}}\n", u32::from(*letter))
    };
    let is_cyrillic = |it: &char| ('\u{400}'..='\u{4ff}').contains(it);
    let (chinese, others): (Vec<char>, Vec<char>) = letters.iter().partition(|it| is_chinese(**it));
    let mut stand_ins: String =
        others.iter().filter(|it| !('А'..='я').contains(*it)).map(stand_in).collect();
    if !chinese.is_empty() {
        stand_ins += "  \\IfFileExists{CJKutf8.sty}{\\usepackage{CJKutf8}\\let\\zh\\zhcjk}{\n";
        stand_ins.extend(chinese.iter().map(stand_in).chain(["  }\n".to_owned()]));
    }
    include_str!("preamble.tex")
        .replace("<encodings>", if letters.iter().any(is_cyrillic) { "T1,T2A" } else { "T1" })
        .replace("<has chinese>", if chinese.is_empty() { "\\iffalse" } else { "\\iftrue" })
        .replace("<stand-ins>\n", &stand_ins)
}
