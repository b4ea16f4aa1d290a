//! Questions where there are texts beside the tables.

use asktab_llm::Provider;
use serde_json::{Value, json};

use crate::support::server::{Reply, StandIn};
use crate::support::{Folder, SCORE_SET, assert_has, assert_lacks, query, text};

const REVIEWS: &str = "Date,City,Rating,Review
2025-01-04,Oral,1,The courier came three hours late and did not call
2025-02-11,Taraz,2,My courier left the parcel outside in the rain
2025-02-19,Oral,5,Lovely kettle that boils water in two minutes
2025-03-02,Taraz,4,The lamp is bright but its cable is too short
";
const POLICY: &str = "# Returns\n\nGoods may be returned within 14 days, zebra-striped ones within 30.\n\n# Columns\n\n- Rating: stars from one to five\n- City: where the buyer lives\n";
const PRICES: &str =
    "Date,Close\n2020-06-30,90\n2020-07-01,100\n2020-07-02,130\n2020-07-06,125\n2020-08-03,300\n";
const NEWS: &str = "Time,Headline
2020-06-12,Tesla opens a new factory near the city
2020-07-02,Tesla delivers more cars than analysts expected
2020-07-03,Oil falls as storage tanks fill up again
2020-07-04,Rivals race to catch up with Tesla in Europe
";

fn folder() -> Folder {
    Folder::new()
        .with("reviews.csv", REVIEWS)
        .with("policy.md", POLICY)
        .with("TSLA.csv", PRICES)
        .with("news.csv", NEWS)
}

fn ask(question: &str) -> Value {
    folder().json("ask reviews.csv policy.md -q", &[question])
}

fn cited(answer: &Value, field: &str) -> Value {
    answer["citations"].as_array().unwrap().iter().map(|it| it[field].clone()).collect()
}

#[test]
fn a_question_goes_its_way_and_says_why() {
    let figure = ask("average rating by city");
    assert_eq!((&figure["route"], figure["rows"].as_array().unwrap().len()), (&json!("sql"), 2));
    let words = ask("what does the policy say about returning goods?");
    assert_eq!([&words["route"], &words["route_reason"]], ["text", "it asks what the texts say"]);
    assert_eq!(cited(&words, "heading"), json!(["Returns"]));
    let both = ask("average rating in Oral, and what do reviews say about the courier?");
    assert_eq!(
        [&both["route"], &both["rows"], &cited(&both, "row")],
        [&json!("both"), &json!([[3.0]]), &json!([1])]
    );
}

#[test]
fn a_search_is_filtered_by_the_rows_other_columns() {
    for (filter, row) in [("in Taraz", 2), ("in January 2025", 1), ("with rating under 2", 1)] {
        assert_eq!(
            cited(&ask(&format!("reviews {filter} that mention couriers")), "row"),
            json!([row]),
            "{filter}"
        );
    }
}

#[test]
fn a_search_that_finds_nothing_says_so() {
    let answer = ask("what do reviews say about volcanoes?");
    assert_eq!([&answer["status"], &answer["text"]], ["declined", "No passage matches."]);
}

#[test]
fn a_price_is_related_to_its_own_news_of_that_month() {
    let ask = |question| folder().json("ask TSLA.csv news.csv -q", &[question]);
    for question in [
        "summarise TSLA's price in July 2020 and relate it to the news",
        "опиши цену TSLA в июле 2020 и свяжи её с новостями",
    ] {
        let answer = ask(question);
        assert_has(text(&answer), "+25%");
        assert_eq!(cited(&answer, "date"), json!(["2020-07-02", "2020-07-04"]));
        assert_eq!(answer["chart"]["kind"], "line");
    }
    assert_lacks(
        text(&ask("summarise NVDA's price in July 2020 and relate it to the news")),
        "25%",
    );
}

#[test]
fn a_readme_offers_descriptions_of_columns() {
    let table = &folder().json("inspect reviews.csv policy.md", &[])["tables"][0];
    assert_eq!(
        table["descriptions"]["columns"],
        json!({"City": "where the buyer lives", "Rating": "stars from one to five"})
    );
}

/// Gives the answer, and all that was sent.
fn with_model(
    provider: Provider,
    level: &str,
    question: &str,
    replies: &[Reply],
) -> (Value, String) {
    let server = StandIn::new(replies);
    let answer = folder().json(
        &format!("ask reviews.csv policy.md {} --disclose {level} -q", server.flags(provider)),
        &[question],
    );
    (answer, server.received().iter().map(|it| format!("{} {}\n", it.path, it.body)).collect())
}

fn saying(reply: Value) -> Reply {
    Reply::spoken(Provider::OpenAi, &reply.to_string())
}

fn no_embedder() -> Reply {
    Reply::new(200, json!({"data": [{"id": "tiny"}]}))
}

#[test]
fn passages_reach_a_model_only_at_samples() {
    for level in ["schema", "summaries"] {
        let (answer, sent) = with_model(
            Provider::OpenAi,
            level,
            "how long do stripes take?",
            &[saying(json!({"route": "text"}))],
        );
        assert_eq!([&answer["route"], &answer["route_reason"]], ["text", "the model chose so"]);
        assert_has(&answer["citations"].to_string(), "zebra");
        ["zebra", "14 days", "courier"].iter().for_each(|it| assert_lacks(&sent, it));
    }
}

#[test]
fn a_models_answer_stands_only_on_the_passages() {
    for (said, stands) in [
        ("Within 14 days [1].", true),
        ("Within 21 days [1].", false),
        ("Within 14 days [2].", false),
        ("Within 14 days.", false),
    ] {
        let (answer, sent) = with_model(
            Provider::OpenAi,
            "samples",
            "can I return goods?",
            &[no_embedder(), saying(json!({"text": said}))],
        );
        assert_has(&sent, "zebra");
        assert_eq!(
            text(&answer).lines().next(),
            Some(if stands { said } else { "These passages match best." })
        );
    }
}

#[test]
fn a_router_that_fails_leaves_the_question_to_sql() {
    let replies = [
        Reply::new(400, "{}"),
        Reply::spoken(Provider::OpenAi, &query("SELECT count(*) FROM reviews")),
    ];
    let (answer, _) = with_model(Provider::OpenAi, "schema", "how long do stripes take?", &replies);
    assert_eq!([&answer["route"], &answer["rows"]], [&json!("sql"), &json!([[4]])]);
}

/// The passage that is second by its words is first by meaning, and the first is last.
#[test]
fn each_providers_embeddings_are_fused_in() {
    let question = "what do reviews say about a courier, rain or a cable?";
    let by_words = cited(&ask(question), "row");
    let vectors = [[1.0, 0.0], [0.0, 1.0], [1.0, 0.1], [1.0, 1.0]];
    let ollama = json!({"models": [{"name": "tiny:latest", "size": 1}, {"name": "nomic-embed-text:latest", "size": 1}]});
    for (provider, path, listed, embedded) in [
        (
            Provider::OpenAi,
            "/embeddings",
            json!({"data": [{"id": "text-embedding-3-small"}]}),
            json!({"data": Vec::from_iter(vectors.iter().zip(0..).map(|(it, at)| json!({"index": at, "embedding": it})))}),
        ),
        (
            Provider::Gemini,
            "/v1beta/models/e:batchEmbedContents",
            json!({"models": [{"name": "models/e", "supportedGenerationMethods": ["embedContent"]}]}),
            json!({"embeddings": vectors.map(|it| json!({"values": it}))}),
        ),
        (
            Provider::Ollama,
            "/api/embed",
            ollama,
            json!({"embeddings": Vec::from_iter(vectors.into_iter().chain([[-1.0, 0.0]; 3]))}),
        ),
    ] {
        let replies = [Reply::new(200, listed), Reply::new(200, embedded), Reply::new(400, "{}")];
        let (answer, sent) = with_model(provider, "samples", question, &replies);
        assert_has(&sent, path);
        assert_eq!(cited(&answer, "row")[0], by_words[1], "{provider:?}");
    }
}

/// The scores in `docs/texts.md`.
#[test]
fn no_question_set_scores_lower() {
    for (set, routed, cited) in [("one", 97, 57), ("two", 99, 59), ("three", 95, 44)] {
        let path = format!("{}/../../eval/texts/{set}/set.jsonl", env!("CARGO_MANIFEST_DIR"));
        let report = Folder::new().json(SCORE_SET, &[&path]);
        let passes = |check: &str| {
            report["cases"].as_array().unwrap().iter().filter(|it| it[check] == true).count()
        };
        assert!(
            passes("is_routed") >= routed && passes("is_cited") >= cited,
            "{set}: {}",
            text(&report)
        );
    }
}
