//! A coordinator and two workers, and TPC-H questions on them.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};

use serde_json::{Value, json};

use super::servers::{Kind, Server, free_port};
use crate::support::twins::{desk, with_stack};

const PLUGINS: [&str; 2] = ["tpch", "memory"];

pub fn start(folder: &Path, port: u16) -> Vec<Child> {
    let prefix = std::env::var("ASKTAB_TRINO")
        .expect("cargo xtask test --trino installs Trino, and sets ASKTAB_TRINO");
    let nodes = [port, free_port(), free_port()].into_iter().enumerate().map(|(nth, own)| {
        let node = folder.join(nth.to_string());
        for name in ["etc/catalog", "plugin"] {
            fs::create_dir_all(node.join(name)).unwrap();
        }
        for name in PLUGINS {
            std::os::unix::fs::symlink(format!("{prefix}/opt/trino-server/plugin/{name}"), node.join("plugin").join(name)).unwrap();
            fs::write(node.join(format!("etc/catalog/{name}.properties")), format!("connector.name={name}")).unwrap();
        }
        let role = if nth == 0 { "coordinator=true\nnode-scheduler.include-coordinator=false" } else { "coordinator=false" };
        let settings = format!(
            "{role}\nhttp-server.http.port={own}\ndiscovery.uri=http://127.0.0.1:{port}\nnode.environment=test\nnode.id=node{nth}\nnode.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\n"
        );
        fs::write(node.join("etc/config.properties"), settings).unwrap();
        let log = File::create(node.join("log")).unwrap();
        Command::new(format!("{prefix}/bin/java"))
            .args(["-Xmx2G", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8"])
            .args(["-Dconfig=etc/config.properties", "-cp", &format!("{prefix}/opt/trino-server/lib/*"), "io.trino.server.TrinoServer"])
            .current_dir(node)
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn()
            .unwrap()
    });
    nodes.collect()
}

pub fn rows(port: u16, sql: &str) -> Result<Vec<Vec<Value>>, String> {
    rows_in(port, "", sql)
}

/// In a schema of the memory catalog, or else in TPC-H's smallest.
pub fn rows_in(port: u16, schema: &str, sql: &str) -> Result<Vec<Vec<Value>>, String> {
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let (catalog, schema) = if schema.is_empty() { ("tpch", "tiny") } else { ("memory", schema) };
    let request =
        agent.post(format!("http://127.0.0.1:{port}/v1/statement")).header("X-Trino-User", "admin");
    let (mut reply, mut rows) = (
        request.header("X-Trino-Catalog", catalog).header("X-Trino-Schema", schema).send(sql),
        Vec::new(),
    );
    loop {
        let text =
            reply.and_then(|it| it.into_body().read_to_string()).map_err(|it| it.to_string())?;
        let page: Value = serde_json::from_str(&text).map_err(|it| it.to_string())?;
        rows.extend(
            page["data"].as_array().into_iter().flatten().map(|it| it.as_array().unwrap().clone()),
        );
        match (page["error"]["message"].as_str(), page["nextUri"].as_str()) {
            (Some(message), _) => return Err(message.to_owned()),
            (_, Some(next)) => reply = agent.get(next).header("X-Trino-User", "admin").call(),
            _ => return Ok(rows),
        }
    }
}

/// Each question's rows must be those of a query that is written for Trino and sent to it directly.
fn tpch_questions_are_right(server: &Server) {
    let mut desk =
        desk(&["--database", &format!("trino://reader@127.0.0.1:{}/tpch/tiny", server.port)]);
    let text = include_str!("tpch.txt");
    let mut faults = Vec::new();
    for case in text.split("\n\n").filter(|it| !it.starts_with('#')) {
        let (question, reference) =
            case.trim().split_once('\n').unwrap_or((case.trim(), case.trim()));
        let (given, wanted) =
            (desk.outcome(|it| it.ask(question, &[])), rows(server.port, reference).unwrap());
        let agree = |(a, b): (&Value, &Value)| {
            a.as_f64().zip(b.as_f64()).map_or(a == b, |(a, b)| (a - b).abs() <= 1e-9 * b.abs())
        };
        let is_given = |row: &Vec<Value>| {
            given.rows.iter().any(|own| {
                own.len() == row.len() && json!(own).as_array().unwrap().iter().zip(row).all(agree)
            })
        };
        if wanted.is_empty() || wanted.len() != given.rows.len() || !wanted.iter().all(is_given) {
            faults.push(format!("{question}\n{}\n{:?}\n{wanted:?}", given.answer.text, given.rows));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// One test, since the cluster is slow to start.
#[test]
#[ignore = "needs Trino: cargo xtask test --trino"]
fn a_cluster_answers_as_the_engine_does() {
    let server = Server::start(Kind::Trino);
    with_stack(|| {
        tpch_questions_are_right(&server);
        let nodes =
            "SELECT count(DISTINCT node_id) FROM system.runtime.tasks WHERE node_id <> 'node0'";
        assert_eq!(server.run("", nodes), "2");
        super::safety::values_stay_values(&server);
        let endless = "SELECT max(a.tax * b.tax + 271828) FROM lineitem a, lineitem b";
        super::safety::a_query_ends_on_the_server(
            &server,
            &format!("trino://reader@127.0.0.1:{}/tpch/tiny", server.port),
            endless,
        );
        super::answers::queries_agree(&server);
    });
}
