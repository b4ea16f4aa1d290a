use std::io::Cursor;

use asktab_ingest::needs_readers;
use asktab_protocol::ReadOptions;
use encoding_rs::WINDOWS_1251;

use crate::support::{read, read_with, refusal};

#[test]
fn a_page_gives_its_table() {
    let page = "\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\n<HTML><meta charset=windows-1251><style>td{}</style>\
        <script>if (a<b) write('<td>')</script><h1>Report</h1><table><tr><td><table>\
        <tr><th>город<th>item<th>sum\
        <tr><td rowspan=2>Орал<td><b>R</b>&amp;D<br>work<td x:num=\"1200.456\">1,200.46\
        <tr><td><table><tr><td>Tea</table><td>&nbsp;7\
        <tr><td>Тараз</td><td></td><td>1</td></tr>\
        <tr><td colspan=2>Total<td>1208.456</table></table>";
    let bytes = WINDOWS_1251.encode(page).0;
    let table = read(&bytes);
    assert_eq!(
        table.lines(),
        ["город|item|sum", "Орал|R&D work|1200.456", "Орал|Tea|7", "Тараз|∅|1"]
    );
    assert!(needs_readers(Cursor::new(&bytes)));
    read("<table><tr><td>a<td>b<tr><td>1<td>2").assert_note("may be cut off");
}

const BOOK: &str = r#"<?xml version="1.0" encoding="windows-1251"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
<Worksheet ss:Name="Old"><Table><Row><Cell><Data ss:Type="String">a</Data></Cell></Row></Table>
<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet>
<Worksheet ss:Name="New"><Table>
<Row><Cell><Data ss:Type="String">склад</Data></Cell><Cell><Data ss:Type="String">day</Data></Cell><Cell><Data ss:Type="String">tax</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">A &amp; B</Data><Comment><ss:Data>ask</ss:Data></Comment></Cell>
<Cell><Data ss:Type="DateTime">2026-03-05T00:00:00.000</Data></Cell><Cell ss:StyleID="p"><Data ss:Type="Number">0.12</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">C</Data></Cell><Cell ss:Index="3" ss:Formula="=R[-1]C"/></Row>
</Table></Worksheet></Workbook>"#;

#[test]
fn a_workbook_in_xml() {
    let bytes = WINDOWS_1251.encode(BOOK).0;
    let table = read(&bytes);
    assert_eq!(table.lines(), ["склад|day|tax", "A & B|2026-03-05|12", "C|∅|∅"]);
    table.assert_note("must be recalculated");
    let hidden = ReadOptions { sheet: Some("Old".into()), ..ReadOptions::default() };
    assert_eq!(read_with(&bytes, &hidden).names(), ["a"]);
    assert!(refusal(BOOK.replace("</Workbook>", "")).contains("cut off"));
    assert!(
        refusal("<?xml version=\"1.0\"?><feed><entry>a</entry></feed>").contains("XML document")
    );
}

#[test]
fn ofx_with_and_without_closing_tags() {
    let closed = "<OFX><CURDEF>EUR</CURDEF><BANKTRANLIST>\n\
        <STMTTRN><DTPOSTED>20260301120000[-5:EST]</DTPOSTED><TRNAMT>-4.500</TRNAMT><NAME>M&amp;S</NAME></STMTTRN>\n\
        <STMTTRN><DTPOSTED>20260302</DTPOSTED><TRNAMT>+900</TRNAMT><NAME>Pay</NAME>\
        <CURRENCY><CURSYM>USD</CURSYM></CURRENCY></STMTTRN>\n\
        </BANKTRANLIST><LEDGERBAL><BALAMT>895.5</BALAMT></LEDGERBAL></OFX>";
    let unclosed = ["CURDEF", "DTPOSTED", "TRNAMT", "NAME", "CURSYM", "BALAMT"]
        .iter()
        .fold(closed.to_owned(), |text, name| text.replace(&format!("</{name}>"), "\r\n"));
    for file in [
        format!("<?xml version=\"1.0\"?><?OFX OFXHEADER=\"200\"?>{closed}"),
        format!("OFXHEADER:100\n\n{unclosed}"),
    ] {
        let expected =
            ["Date|Amount|Payee|Currency", "2026-03-01|-4.5|M&S|EUR", "2026-03-02|900|Pay|USD"];
        assert_eq!(read(&file).lines(), expected);
        assert!(refusal(&file[..file.len() - 60]).contains("cut off"));
    }
}

#[test]
fn qif_gives_its_transactions_and_no_lists() {
    let file = "!Account\nNWallet\nTCash\n^\n!Type:Cat\nNFood\nDMeals\n^\n!Type:Cash\n\
        D3/14' 6\nT-1,200.50\nPBaker\nSFood\n$-1,000.50\nSFuel\n$-200\n^\nD 4/ 2'26\nT30\nLGift\n^\n";
    let expected = [
        "Date|Amount|Payee|Category|Account",
        "2006-03-14|-1200.5|Baker|∅|Wallet",
        "2026-04-02|30|∅|Gift|Wallet",
    ];
    assert_eq!(read(file).lines(), expected);
    assert!(refusal(&file[..file.len() - 9]).contains("cut off"));
    assert!(refusal("!Type:Invst\nD1/2/2026\n^\n").contains("investments"));
}
