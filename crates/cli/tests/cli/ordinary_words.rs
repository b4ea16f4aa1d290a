//! Everyday questions reach a model as they are typed, over cells that are spelled like their words.
//! The questions are model-written.

use crate::support::desk::Desk;
use crate::support::{Folder, saying};

/// Codes, answers, names and sentences that ordinary words resemble.
const GAMES: &str = "Date,Team,Country,Sold out,Coach,Comment,Revenue
2025-01-05,WAS,COD,是,Will Young,It was the best game of the year and we would come again,10
2025-02-05,MIN,CAN,否,May Long,Было очень долго и дорого но команда играла хорошо,20
2025-03-05,FOR,ARE,是,Вера Годова,Ойын өте жақсы болды бірақ билет қымбат еді,30
2025-04-05,TOP,DAN,否,Ada Kapan,Harga tiket terlalu mahal dan antrean sangat panjang,40
2025-05-05,MAN,PER,是,高大明,比赛很好看但是门票的价格比去年高了很多,50
2025-06-05,ALL,GOD,否,Мен Барлы,Too many people and not enough seats for all of them,60
";

const QUESTIONS: [&str; 5] = [
    "What was the total revenue last year?
    Was there any month in which all teams lost money?
    which country brings in the most per game
    Can you show me the top 5 coaches by revenue, as a bar chart?
    how long will it take for revenue to double at this pace
    Are we doing better or worse than in Q1 2024?
    What's the min and max revenue for each team
    I need the YoY growth between 2023-2024, rounded to 2 decimals
    Compare weekends with weekdays in March and tell me which is busier
    Is anything unusual about the 3rd quarter?
    WHAT WAS THE AVERAGE REVENUE
    List every man who coached more than 10 games, alphabetically
    how unevenly is the money spread among the countries
    Why did the numbers suddenly drop, and should we worry?",
    "Какая была выручка в прошлом году?
    сколько записей без кода страны
    Покажи пять команд с самой высокой выручкой
    как менялись продажи по месяцам с начала года
    Есть ли связь между страной и выручкой?
    почему в марте всё так резко упало
    Сравни выходные и будни, пожалуйста
    у какого тренера результаты хуже всего
    Посчитай долю каждой команды в процентах и отсортируй по убыванию
    насколько равномерно распределены деньги
    Мне нужен топ-3 за 2 квартал 2025 г.
    что изменилось по сравнению с прошлым месяцем",
    "Өткен жылы жалпы түсім қанша болды?
    қай команда ең көп табыс әкелді
    Ай сайынғы өсімді көрсетші
    наурызда түсім неге күрт төмендеді
    Әр елдің үлесін пайызбен есепте
    мен соңғы үш айдың нәтижесін білгім келеді
    Демалыс күндері мен жұмыс күндерін салыстыр
    барлығы қанша жазба бар
    Орташа мәннен жоғары командалар қайсы?
    биыл жағдай жақсарды ма әлде нашарлады ма",
    "Berapa total pendapatan tahun lalu?
    tim mana yang paling banyak menghasilkan uang
    Apakah ada bulan yang pendapatannya turun drastis?
    kapan penjualan mencapai puncaknya dan mengapa
    Tolong bandingkan akhir pekan dengan hari kerja
    urutkan negara dari yang terbesar sampai yang terkecil
    Saya ingin melihat pertumbuhan per kuartal dalam persen
    siapa pelatih dengan kinerja terburuk
    Bagaimana sebaran nilainya selama enam bulan terakhir?
    hitung selisih antara rata-rata dan median",
    "去年的总收入是多少？
    哪个球队的收入最高
    是否有哪个月的收入明显下降
    请按国家统计平均收入，并从高到低排序
    今年是不是比去年好
    为什么三月的数据突然变少了
    周末和工作日的差别大吗
    每个教练的占比分别是多少
    帮我看看最近半年的趋势
    一共有多少张订单，其中有没有重复的",
];

fn desk() -> Desk {
    // With few long comments, no question is routed to a search.
    let games = GAMES.to_owned() + &"2025-07-05,ALL,GOD,否,May Long,Fun,70\n".repeat(20);
    Desk::new(&Folder::new().with("games.csv", games), &["games.csv"])
}

#[test]
fn ordinary_words_in_five_languages_are_not_masked() {
    let mut desk = desk();
    let mut changed = Vec::new();
    for question in QUESTIONS.iter().flat_map(|it| it.lines()).map(str::trim) {
        desk.ask(question, &[&saying("decline", "")]);
        changed.extend(Some(desk.last_question()).filter(|sent| sent != question));
    }
    assert_eq!(changed, Vec::<String>::new());
}

#[test]
fn the_same_letters_are_masked_where_they_are_written_as_the_cell() {
    for (question, sent) in [
        ("what was the revenue of WAS", "what was the revenue of $1"),
        ("сколько записей без кода COD", "сколько записей без кода $1"),
        ("how long does Young stay", "how long does $1 stay"),
        ("is will young a coach", "is $1 a coach"),
        ("高大明的收入是不是最高", "$1 的收入是不是最高"),
    ] {
        let mut desk = desk();
        desk.ask(question, &[&saying("decline", "")]);
        assert_eq!(desk.last_question(), sent);
    }
}
