use asktab_llm::{ApiKey, Endpoint, HostPolicy, Level};

#[test]
fn a_hosts_file_may_leave_a_setting_out_but_not_misspell_it() {
    let read = |json| serde_json::from_str::<HostPolicy>(json).ok();
    let capped = HostPolicy { max_disclosure: Level::Schema, ..HostPolicy::default() };
    assert_eq!(read(r#"{"max_disclosure": "schema"}"#), Some(capped));
    assert_eq!(read(r#"{"remote_model": false}"#), None);
    assert_eq!(read(r#"{"max_disclosure": "none"}"#), None);
}

#[test]
fn an_endpoint_holds_no_secret_and_no_wildcard() {
    let refused = [
        "a.invalid",
        "ftp://a.invalid",
        "http://me:pw@a.invalid",
        "http://a.invalid?key=1",
        "http://*.invalid",
    ];
    for text in refused {
        assert!(text.parse::<Endpoint>().is_err(), "{text}");
    }
}

#[test]
fn a_name_that_only_starts_like_loopback_is_remote() {
    let is_loopback = |text: &str| text.parse::<Endpoint>().unwrap().is_loopback();
    assert!(
        ["http://localhost:1", "http://127.0.0.1:1", "http://[::1]:1"].into_iter().all(is_loopback)
    );
    assert!(!["http://localhost.invalid", "http://127.0.0.1.invalid"].into_iter().any(is_loopback));
}

#[test]
fn a_key_cannot_break_out_of_its_header() {
    assert!(" whole-key\n".parse::<ApiKey>().is_ok());
    assert!("half\r\nx-other: 1".parse::<ApiKey>().is_err());
}

#[test]
fn another_scheme_host_or_port_is_another_origin() {
    let changes = |after| Endpoint::changes_origin("https://a.invalid/v1", after);
    for same in ["https://a.invalid", " https://A.invalid:443/v2/"] {
        assert!(!changes(same), "{same}");
    }
    for other in
        ["http://a.invalid/v1", "https://a.invalid:8/v1", "https://a.invalid.b.invalid", ""]
    {
        assert!(changes(other), "{other}");
    }
    assert!(Endpoint::changes_origin("https:/", "https://b.invalid"));
}
